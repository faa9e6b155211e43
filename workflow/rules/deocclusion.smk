# Finding accessories and painting them over.


rule fit_detector:
    """Train YOLOv10."""
    input:
        samples=parents("samples"),
        labels=parents("labels"),
        ears=parents("ears"),
        weights=parents("weights"),
        code=parents("code"),
    output:
        stored("fit_detector"),
    log:
        log_of("fit_detector"),
    conda:
        environment
    threads: training_threads
    resources:
        **training_needs(gigabytes=16, minutes=480),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/fit.py"


rule detect:
    """Find accessory boxes in one shard."""
    input:
        images=parents("images"),
        model=parents("model"),
        boxes=parents("boxes"),
    output:
        temp(stored("detect")),
    log:
        log_of("detect"),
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


rule segment:
    """Turn one shard's boxes into masks."""
    input:
        images=parents("images"),
        model=parents("model"),
        boxes=parents("boxes"),
    output:
        temp(stored("segment")),
    log:
        log_of("segment"),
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


rule fit_masker:
    """Train the fast masker."""
    input:
        samples=parents("samples"),
        labels=parents("labels"),
        ears=parents("ears"),
        weights=parents("weights"),
        code=parents("code"),
    output:
        stored("fit_masker"),
    log:
        log_of("fit_masker"),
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


rule mask:
    """Mask one shard with the fast masker."""
    input:
        images=parents("images"),
        model=parents("model"),
        boxes=parents("boxes"),
    output:
        temp(stored("mask")),
    log:
        log_of("mask"),
    conda:
        environment
    threads: THREADS
    resources:
        **needs(gigabytes=8, minutes=120, gpu=True),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/annotate.py"


rule fit_inpainter:
    """Train the diffusion model on unoccluded ears."""
    input:
        samples=parents("samples"),
        unoccluded=parents("unoccluded"),
        identity_network=parents("identity_network"),
        weights=parents("weights"),
        code=parents("code"),
    output:
        stored("fit_inpainter"),
    log:
        log_of("fit_inpainter"),
    conda:
        environment
    threads: training_threads
    resources:
        **training_needs(gigabytes=16, minutes=480),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/fit.py"


rule inpaint:
    """Fill one shard's masks with a network."""
    input:
        images=parents("images"),
        annotations=parents("annotations"),
        model=parents("model"),
    output:
        temp(stored("inpaint")),
    log:
        log_of("inpaint"),
    conda:
        environment
    threads: THREADS
    resources:
        **needs(gigabytes=16, minutes=480, gpu=True),
    params:
        job=planned,
        config=CONFIG,
    script:
        "../scripts/transform.py"
