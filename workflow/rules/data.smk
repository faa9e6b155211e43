# From a dataset's files to its `raw` image set.


rule synthesize:
    """Draw a dataset of synthetic ears."""
    output:
        stored("synthesize"),
    log:
        log_of("synthesize"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/synthesize.py"


rule index:
    """List who is in which file."""
    input:
        waits_for=data_of_index,
    output:
        stored("index"),
    log:
        log_of("index"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/index.py"


rule decode:
    """Decode one shard's images, once and for all."""
    input:
        index=parents("index"),
    output:
        temp(stored("decode")),
    log:
        log_of("decode"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=120),
    params:
        job=planned,
    script:
        "../scripts/decode.py"


rule clean:
    """Join the shards, without unreadable files and duplicates."""
    input:
        index=parents("index"),
        shards=parents("shards"),
    output:
        stored("clean"),
    log:
        log_of("clean"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        job=planned,
    script:
        "../scripts/clean.py"


rule near_duplicates:
    """Group the images of an experiment's datasets that are copies of each other."""
    input:
        images=parents("images"),
    output:
        stored("near_duplicates"),
    log:
        log_of("near_duplicates"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=4, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/near_duplicates.py"


rule rescore:
    """Score an experiment's results again, without the test images that are near-duplicates."""
    input:
        groups=parents("groups"),
        scored=parents("scored"),
        waits_for=parents("their_inputs", "fitted_on"),
    output:
        stored("rescore"),
    log:
        log_of("rescore"),
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=8, minutes=240),
    params:
        job=planned,
    script:
        "../scripts/rescore.py"


rule watch:
    """Note the contents of files that the config names."""
    output:
        stored("watch"),
    log:
        log_of("watch"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=2, minutes=60),
    params:
        job=planned,
    script:
        "../scripts/watch.py"
