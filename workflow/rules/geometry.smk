# Tools, their annotations, and the conditions made with them.


rule sample:
    """Draw the images that a tool is fitted on."""
    input:
        parents_of("sample"),
    output:
        stored("sample"),
    log:
        log_of("sample"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=2, minutes=30),
    params:
        job=job_of("sample"),
    script:
        "../scripts/sample.py"


rule fit:
    """Fit a side classifier or a mask student."""
    input:
        parents_of("fit"),
    output:
        stored("fit"),
    log:
        log_of("fit"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=16, minutes=240, gpu=True),
    params:
        job=job_of("fit"),
        config=CONFIG,
    script:
        "../scripts/fit.py"


rule annotate:
    """Run a tool over one shard."""
    input:
        parents_of("annotate"),
    output:
        temp(stored("annotate")),
    log:
        log_of("annotate"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=480, gpu=True),
    params:
        job=job_of("annotate"),
        config=CONFIG,
    script:
        "../scripts/annotate.py"


rule transform:
    """Apply a condition's step to one shard."""
    input:
        parents_of("transform"),
    output:
        temp(stored("transform")),
    log:
        log_of("transform"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=120),
    params:
        job=job_of("transform"),
    script:
        "../scripts/transform.py"


rule join:
    """Join shards into one image set."""
    input:
        parents_of("join"),
    output:
        stored("join"),
    log:
        log_of("join"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        job=job_of("join"),
    script:
        "../scripts/join.py"
