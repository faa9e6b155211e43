# Tools, their annotations, and the conditions made with them.


rule sample:
    """Draw the images that a tool is fitted on."""
    input:
        images=parents("images"),
        index=parents("index"),
        waits_for=parents("files"),
    output:
        stored("sample"),
    log:
        log_of("sample"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=30),
    params:
        job=planned,
    script:
        "../scripts/sample.py"


rule fit:
    """Fit a tool, such as a side classifier or a mask student."""
    input:
        samples=parents("samples"),
        labels=parents("labels"),
        ears=parents("ears"),
        unoccluded=parents("unoccluded"),
        identity_network=parents("identity_network"),
        weights=parents("weights"),
        waits_for=parents("code"),
    output:
        stored("fit"),
    log:
        log_of("fit"),
    conda:
        environment
    threads: training_threads
    resources:
        **training_needs(gigabytes=16, minutes=240),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/fit.py"


rule annotate:
    """Run a tool over one shard."""
    input:
        images=parents("images"),
        model=parents("model"),
        boxes=parents("boxes"),
    output:
        temp(stored("annotate")),
    log:
        log_of("annotate"),
    conda:
        environment
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=480, gpu=True),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/annotate.py"


rule transform:
    """Apply a condition's step to one shard."""
    input:
        images=parents("images"),
        annotations=parents("annotations"),
        model=parents("model"),
    output:
        temp(stored("transform")),
    log:
        log_of("transform"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=120),
    params:
        job=planned,
    script:
        "../scripts/transform.py"


rule join:
    """Join shards into one image set."""
    input:
        shards=parents("shards"),
    output:
        stored("join"),
    log:
        log_of("join"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        job=planned,
    script:
        "../scripts/join.py"
