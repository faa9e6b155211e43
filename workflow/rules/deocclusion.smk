# Finding accessories and painting them over.


# Train YOLOv10.
use rule fit as fit_detector with:
    output:
        stored("fit_detector"),
    log:
        log_of("fit_detector"),
    resources:
        **training_needs(gigabytes=16, minutes=480),


# Find accessory boxes in one shard.
use rule annotate as detect with:
    output:
        temp(stored("detect")),
    log:
        log_of("detect"),


# Turn one shard's boxes into masks.
use rule annotate as segment with:
    output:
        temp(stored("segment")),
    log:
        log_of("segment"),


# Train the fast masker.
use rule fit as fit_masker with:
    output:
        stored("fit_masker"),
    log:
        log_of("fit_masker"),


# Mask one shard with the fast masker.
use rule annotate as mask with:
    output:
        temp(stored("mask")),
    log:
        log_of("mask"),
    resources:
        **needs(gigabytes=8, minutes=120, gpu=True),


# Train the diffusion model on unoccluded ears.
use rule fit as fit_inpainter with:
    output:
        stored("fit_inpainter"),
    log:
        log_of("fit_inpainter"),
    resources:
        **training_needs(gigabytes=16, minutes=480),


# Fill one shard's masks with a network.
use rule transform as inpaint with:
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
