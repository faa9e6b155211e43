# Scoring de-occlusion against a known truth.


rule bare:
    """Keep the images in which a tool finds no accessory."""
    input:
        images=parents("images"),
        annotations=parents("annotations"),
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
        job=planned,
    script:
        "../scripts/bare.py"


rule carry:
    """Follow the true accessory masks through a step."""
    input:
        images=parents("images"),
        annotations=parents("annotations"),
        masks=parents("masks"),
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
        job=planned,
    script:
        "../scripts/carry.py"


rule grade:
    """Score masks or inpaintings against the truth."""
    input:
        truth=parents("truth"),
        masks=parents("masks"),
        clean=parents("clean"),
        images=parents("images"),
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
        job=planned,
    script:
        "../scripts/grade.py"
