# Users' own steps, and what they computed elsewhere.

# Not as parameters, since a moved installation would then rerun the step.
os.environ.update(
    AURICLE_PYTHON="python" if USES_CONDA else sys.executable,
    AURICLE_WORKER=str(PACKAGE / "user_code.py"),
)


rule export_shard:
    """Say where one shard's images and masks lie."""
    input:
        images=parents("images"),
        masks=parents("masks"),
        waits_for=parents("code"),
    output:
        temp(stored("hand_over")),
    log:
        log_of("hand_over"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/export_shard.py"


rule own_step:
    """Run a user's step over one shard."""
    input:
        handover=parents("handover"),
    output:
        temp(stored("own_step")),
    log:
        log_of("own_step"),
    conda:
        environment
    threads: THREADS
    resources:
        **needs(gigabytes=16, minutes=480, gpu=True),
    shell:
        '"$AURICLE_PYTHON" "$AURICLE_WORKER" {input.handover:q} {output:q} 2>&1 | tee {log:q}'
        " && mkdir {output:q}/handover && cp {input.handover:q}/.record.json {output:q}/handover"


rule import_step_output:
    """Make an image set of what a user's step gave."""
    input:
        images=parents("images"),
        answers=parents("answers"),
    output:
        temp(stored("take_back")),
    log:
        log_of("take_back"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/import_step_output.py"


rule import_images:
    """Decode one shard of images that were processed elsewhere."""
    input:
        images=parents("images"),
        waits_for=parents("files"),
    output:
        temp(stored("adopt_pictures")),
    log:
        log_of("adopt_pictures"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=120),
    params:
        job=planned,
    script:
        "../scripts/import_images.py"


rule import_annotations:
    """Read a user's masks or boxes for one shard."""
    input:
        images=parents("images"),
        waits_for=parents("files"),
    output:
        temp(stored("adopt_annotations")),
    log:
        log_of("adopt_annotations"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=120),
    params:
        job=planned,
    script:
        "../scripts/import_annotations.py"


rule import_embeddings:
    """Take a part's rows from embeddings that were computed elsewhere."""
    input:
        members=parents("members"),
        waits_for=parents("files"),
    output:
        stored("adopt_embeddings"),
    log:
        log_of("adopt_embeddings"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=8, minutes=30),
    params:
        job=planned,
    script:
        "../scripts/import_embeddings.py"


rule classify:
    """Identify by given embeddings, on one split."""
    input:
        split=parents("split"),
        embeddings=parents("embeddings"),
        members=parents("members"),
        waits_for=parents("images"),
    output:
        stored("classify"),
    log:
        log_of("classify"),
    conda:
        network_environment("torch")
    resources:
        **needs(gigabytes=16, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/classify.py"
