# Verification on subjects that nothing was fitted on.


rule subset:
    """List the images of a dataset's part."""
    input:
        images=parents("images"),
        index=parents("index"),
        waits_for=parents("files"),
    output:
        stored("members"),
    log:
        log_of("members"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/subset.py"


rule audit:
    """Stop if a test subject or image was fitted on."""
    input:
        tested=parents("tested"),
        seen=parents("seen"),
        split=parents("split"),
        models=parents("models"),
    output:
        stored("audit"),
    log:
        log_of("audit"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/audit.py"


rule combine:
    """Make one training set of several parts."""
    input:
        parts=parents("parts"),
        images=parents("images"),
        sides=parents("sides"),
    output:
        stored("combine"),
    log:
        log_of("combine"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=8, minutes=30),
    params:
        job=planned,
    script:
        "../scripts/combine.py"


rule import_model:
    """Copy an exported model that a recipe starts from or is taught by."""
    input:
        waits_for=parents("files"),
    output:
        stored("import_model"),
    log:
        log_of("import_model"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=30),
    params:
        job=planned,
    script:
        "../scripts/import_model.py"


rule teach:
    """Embed the training images with a teacher, once the audits have passed."""
    input:
        teacher=parents("teacher"),
        images=parents("images"),
        members=parents("members"),
        audits=audits,
    output:
        stored("teach"),
    log:
        log_of("teach"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=480, gpu=True),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/teach.py"


rule train_embedder:
    """Train one embedding network, once the audits have passed."""
    input:
        images=parents("images"),
        members=parents("members"),
        sides=parents("sides"),
        validation_images=parents("validation_images"),
        validation_members=parents("validation_members"),
        validation_sides=parents("validation_sides"),
        weights=parents("weights"),
        start=parents("start"),
        targets=parents("targets"),
        waits_for=parents("code", "teacher"),
        audits=audits,
    output:
        stored("learn"),
    log:
        log_of("learn"),
    conda:
        network_environment("torch")
    threads: training_threads
    resources:
        **training_needs(gigabytes=16, minutes=2880),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/train_embedder.py"


rule refine:
    """Fit one network's centring and whitening, on training images."""
    input:
        model=parents("model"),
        samples=parents("samples"),
    output:
        stored("refine"),
    log:
        log_of("refine"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=60, gpu=True),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/refine.py"


rule embed:
    """Embed one test set with one network."""
    input:
        model=parents("model"),
        images=parents("images"),
        members=parents("members"),
    output:
        stored("embed"),
    log:
        log_of("embed"),
    group:
        scoring_group()
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **scoring_needs("embed", gigabytes=8, minutes=15 if USES_GPU else 120),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/embed.py"


rule fuse:
    """Join an ensemble's embeddings of one test set."""
    input:
        embeddings=parents("embeddings"),
    output:
        stored("fuse"),
    log:
        log_of("fuse"),
    group:
        scoring_group()
    conda:
        "../../envs/data.yaml"
    resources:
        **scoring_needs("fuse", gigabytes=4, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/fuse.py"


rule score_verification:
    """Score all pairs under one protocol."""
    input:
        embeddings=parents("embeddings"),
        members=parents("members"),
        sides=parents("sides"),
        accessories=parents("accessories"),
        calibration=parents("calibration"),
        waits_for=parents("audit"),
    output:
        stored("verify"),
    log:
        log_of("verify"),
    group:
        scoring_group()
    conda:
        "../../envs/data.yaml"
    threads: min(2, asked_threads() or 2) if IS_LOCAL else 2
    resources:
        **scoring_needs("verify", gigabytes=4, minutes=15),
    params:
        job=planned,
    script:
        "../scripts/score_verification.py"


rule analyse:
    """Run the further protocols: search, sets of pairs, fairness and error analysis."""
    input:
        embeddings=parents("embeddings"),
        members=parents("members"),
        sides=parents("sides"),
        calibration=parents("calibration"),
        index=parents("index"),
        waits_for=parents("files"),
    output:
        stored("analyse"),
    log:
        log_of("analyse"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=8, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/analyse.py"


rule explain:
    """Show what raised and lowered the scores of a result's worst pairs."""
    input:
        analysis=parents("analysis"),
        rescored=parents("rescored"),
        model=parents("model"),
        images=parents("images"),
    output:
        stored("explain"),
    log:
        log_of("explain"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=30, gpu=True),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/explain.py"


rule pool:
    """Average a cross-validation's folds."""
    input:
        folds=parents("folds"),
    output:
        stored("pool"),
    log:
        log_of("pool"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/pool.py"
