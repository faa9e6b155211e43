# Verification on subjects that nothing was fitted on.


rule members:
    """List the images of a dataset's part."""
    input:
        parents_of("members"),
    output:
        stored("members"),
    log:
        log_of("members"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=10),
    params:
        job=job_of("members"),
    script:
        "../scripts/members.py"


rule audit:
    """Stop if a test subject or image was fitted on."""
    input:
        parents_of("audit"),
    output:
        stored("audit"),
    log:
        log_of("audit"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=10),
    params:
        job=job_of("audit"),
    script:
        "../scripts/audit.py"


rule learn:
    """Train one embedding network, once the audits have passed."""
    input:
        parents_of("learn"),
        audits,
    output:
        stored("learn"),
    log:
        log_of("learn"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **training_needs("learn", gigabytes=16, minutes=2880),
    params:
        job=job_of("learn"),
        config=CONFIG,
    script:
        "../scripts/learn.py"


rule refine:
    """Fit one network's centring and whitening, on training images."""
    input:
        parents_of("refine"),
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
        job=job_of("refine"),
        config=CONFIG,
    script:
        "../scripts/refine.py"


rule embed:
    """Embed one test set with one network."""
    input:
        parents_of("embed"),
    output:
        stored("embed"),
    log:
        log_of("embed"),
    group:
        group_of("embed")
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **scoring_needs("embed", gigabytes=8, minutes=15 if USES_GPU else 120),
    params:
        job=job_of("embed"),
        config=CONFIG,
    script:
        "../scripts/embed.py"


rule fuse:
    """Join an ensemble's embeddings of one test set."""
    input:
        parents_of("fuse"),
    output:
        stored("fuse"),
    log:
        log_of("fuse"),
    group:
        group_of("fuse")
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **scoring_needs("fuse", gigabytes=4, minutes=10),
    params:
        job=job_of("fuse"),
    script:
        "../scripts/fuse.py"


rule verify:
    """Score all pairs under one protocol."""
    input:
        parents_of("verify"),
    output:
        stored("verify"),
    log:
        log_of("verify"),
    group:
        group_of("verify")
    conda:
        "../../envs/data.yaml"
    threads: 2
    resources:
        **scoring_needs("verify", gigabytes=4, minutes=15),
    params:
        job=job_of("verify"),
    script:
        "../scripts/verify.py"
