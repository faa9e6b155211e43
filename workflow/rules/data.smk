# From a dataset's files to its `raw` image set.


rule synthesize:
    """Draw a dataset of synthetic ears."""
    output:
        stored("synthesize"),
    log:
        log_of("synthesize"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=2, minutes=60),
    params:
        job=job_of("synthesize"),
    script:
        "../scripts/synthesize.py"


rule index:
    """List who is in which file."""
    input:
        parents_of("index"),
        data_of_index,
    output:
        stored("index"),
    log:
        log_of("index"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=60),
    params:
        job=job_of("index"),
    script:
        "../scripts/index.py"


rule decode:
    """Decode one shard's images, once and for all."""
    input:
        parents_of("decode"),
    output:
        temp(stored("decode")),
    log:
        log_of("decode"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=2, minutes=120),
    params:
        job=job_of("decode"),
    script:
        "../scripts/decode.py"


rule clean:
    """Join the shards, without unreadable files and duplicates."""
    input:
        parents_of("clean"),
    output:
        stored("clean"),
    log:
        log_of("clean"),
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=4, minutes=30),
    params:
        job=job_of("clean"),
    script:
        "../scripts/clean.py"


rule watch:
    """Note the contents of files that the config names."""
    input:
        changes_to_watched,
    output:
        stored("watch"),
    log:
        log_of("watch"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    threads: 1
    resources:
        **needs(gigabytes=2, minutes=60),
    params:
        job=job_of("watch"),
    script:
        "../scripts/watch.py"
