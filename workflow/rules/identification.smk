# Closed-set identification.


rule split:
    """Divide the images into training and test."""
    input:
        images=parents("images"),
        index=parents("index"),
        waits_for=parents("files"),
    output:
        stored("split"),
    log:
        log_of("split"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/split.py"


rule train_classifier:
    """Fit one model on one split, and save its posteriors, once the audits have passed."""
    input:
        images=parents("images"),
        split=parents("split"),
        weights=parents("weights"),
        start=parents("start"),
        waits_for=parents("code"),
        audits=audits,
    output:
        stored("identify"),
    log:
        log_of("identify"),
    priority: LAST
    conda:
        network_environment("torch")
    threads: training_threads
    resources:
        **training_needs(gigabytes=16, minutes=480),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/train_classifier.py"


rule score_identification:
    """Score one model, or an ensemble by its mean posterior."""
    input:
        members=parents("members"),
        images=parents("images"),
    output:
        stored("rank"),
    log:
        log_of("rank"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=10),
    params:
        job=planned,
    script:
        "../scripts/score_identification.py"


rule gradcam:
    """Show where a model looks."""
    input:
        fitted=parents("fitted"),
        images=parents("images"),
    output:
        stored("gradcam"),
    log:
        log_of("gradcam"),
    priority: LAST
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=30, gpu=True),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/gradcam.py"


rule timing:
    """Measure models' size and speed."""
    output:
        stored("timing"),
    log:
        log_of("timing"),
    priority: LAST
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=16, minutes=30, gpu=True),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/timing.py"
