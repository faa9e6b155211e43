from auricle.data.weights import fetch_weights
from auricle.runner import running

with running(snakemake) as (job, run):
    fetch_weights(job.settings["source"], run.out)
