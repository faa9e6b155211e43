# Scoring de-occlusion against a known truth.


rule select_unoccluded:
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
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        job=planned,
    script:
        "../scripts/select_unoccluded.py"


rule warp_true_masks:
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
    resources:
        **needs(gigabytes=4, minutes=120),
    params:
        job=planned,
    script:
        "../scripts/warp_true_masks.py"


rule score_deocclusion:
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
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        job=planned,
    script:
        "../scripts/score_deocclusion.py"
