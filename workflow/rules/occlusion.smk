# Scoring de-occlusion against a known truth.


rule bare:
    """Keep the images in which a tool finds no accessory."""
    input:
        parents_of("bare"),
    output:
        stored("bare"),
    log:
        log_of("bare"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        job=job_of("bare"),
    script:
        "../scripts/bare.py"


rule carry:
    """Follow the true accessory masks through a step."""
    input:
        parents_of("carry"),
    output:
        stored("carry"),
    log:
        log_of("carry"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=120),
    params:
        job=job_of("carry"),
    script:
        "../scripts/carry.py"


rule grade:
    """Score masks or inpaintings against the truth."""
    input:
        parents_of("grade"),
    output:
        stored("grade"),
    log:
        log_of("grade"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        job=job_of("grade"),
    script:
        "../scripts/grade.py"
