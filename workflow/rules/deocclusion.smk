# Finding accessories and painting them over.


rule fit_detector:
    """Train YOLOv10."""
    input:
        parents_of("fit_detector"),
    output:
        stored("fit_detector"),
    log:
        log_of("fit_detector"),
    conda:
        network_environment("yolo")
    threads: THREADS
    resources:
        **needs(gigabytes=16, minutes=480, gpu=True),
    params:
        job=job_of("fit_detector"),
        config=CONFIG,
    script:
        "../scripts/fit_learner.py"


rule detect:
    """Find accessory boxes in one shard."""
    input:
        parents_of("detect"),
    output:
        temp(stored("detect")),
    log:
        log_of("detect"),
    conda:
        environment_of("detect")
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=480, gpu=True),
    params:
        job=job_of("detect"),
        config=CONFIG,
    script:
        "../scripts/annotate.py"


rule segment:
    """Turn one shard's boxes into masks."""
    input:
        parents_of("segment"),
    output:
        temp(stored("segment")),
    log:
        log_of("segment"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=480, gpu=True),
    params:
        job=job_of("segment"),
        config=CONFIG,
    script:
        "../scripts/annotate.py"


rule fit_masker:
    """Train the fast masker."""
    input:
        parents_of("fit_masker"),
    output:
        stored("fit_masker"),
    log:
        log_of("fit_masker"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=16, minutes=240, gpu=True),
    params:
        job=job_of("fit_masker"),
        config=CONFIG,
    script:
        "../scripts/fit_learner.py"


rule mask:
    """Mask one shard with the fast masker."""
    input:
        parents_of("mask"),
    output:
        temp(stored("mask")),
    log:
        log_of("mask"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=120, gpu=True),
    params:
        job=job_of("mask"),
        config=CONFIG,
    script:
        "../scripts/annotate.py"


rule fit_inpainter:
    """Train the diffusion model on unoccluded ears."""
    input:
        parents_of("fit_inpainter"),
    output:
        stored("fit_inpainter"),
    log:
        log_of("fit_inpainter"),
    conda:
        network_environment("torch")
    threads: THREADS
    resources:
        **needs(gigabytes=16, minutes=480, gpu=True),
    params:
        job=job_of("fit_inpainter"),
        config=CONFIG,
    script:
        "../scripts/fit_inpainter.py"


rule inpaint:
    """Fill one shard's masks with a network."""
    input:
        parents_of("inpaint"),
    output:
        temp(stored("inpaint")),
    log:
        log_of("inpaint"),
    conda:
        environment_of("inpaint")
    threads: THREADS
    resources:
        **needs(gigabytes=16, minutes=480, gpu=True),
    params:
        job=job_of("inpaint"),
        config=CONFIG,
    script:
        "../scripts/transform.py"
