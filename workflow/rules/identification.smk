# Closed-set identification.


rule split:
    """Divide the images into training and test."""
    input:
        parents_of("split"),
    output:
        stored("split"),
    log:
        log_of("split"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=2, minutes=10),
    params:
        job=job_of("split"),
    script:
        "../scripts/split.py"


rule identify:
    """Fit one model on one split, and save its posteriors."""
    input:
        parents_of("identify"),
    output:
        stored("identify"),
    log:
        log_of("identify"),
    priority: LAST
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **training_needs("identify", gigabytes=16, minutes=480),
    params:
        job=job_of("identify"),
        config=CONFIG,
    script:
        "../scripts/identify.py"


rule rank:
    """Score one model, or an ensemble by its mean posterior."""
    input:
        parents_of("rank"),
    output:
        stored("rank"),
    log:
        log_of("rank"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=2, minutes=10),
    params:
        job=job_of("rank"),
    script:
        "../scripts/rank.py"


rule gradcam:
    """Show where a model looks."""
    input:
        parents_of("gradcam"),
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
        job=job_of("gradcam"),
        config=CONFIG,
    script:
        "../scripts/gradcam.py"


rule timing:
    """Measure models' size and speed."""
    input:
        parents_of("timing"),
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
        job=job_of("timing"),
        config=CONFIG,
    script:
        "../scripts/timing.py"
