# All that needs a network. These rules run where Snakemake does, not on compute nodes.


rule download:
    input:
        datasets=[
            download_of(job.dataset) for job in PLAN.stage("index") if job.path not in PLAN.held
        ],
        weights=[job.path for job in PLAN.stage("weights")],


rule download_dataset:
    """The dataset's folder is no output, or Snakemake would feel free to delete it."""
    output:
        temp(f"{STORE}/downloads/{{dataset}}.json"),
    log:
        "results/logs/download/{dataset}.log",
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=1, minutes=240),
    params:
        config=CONFIG,
    script:
        "../scripts/download_dataset.py"


rule download_weights:
    """Bring pretrained weights into the store."""
    input:
        waits_for=parents("files"),
    output:
        stored("weights"),
    log:
        log_of("weights"),
    localrule: True
    conda:
        "../../envs/data.yaml"
    resources:
        **needs(gigabytes=1, minutes=120),
    params:
        job=planned,
    script:
        "../scripts/download_weights.py"
