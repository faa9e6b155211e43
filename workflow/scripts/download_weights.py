from auricle.data.download.weights import fetch_weights
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    fetch_weights(job.settings["source"], run.out)
