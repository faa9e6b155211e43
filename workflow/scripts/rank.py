from auricle.runtime.runner import running
from auricle.studies.scoring import rank

with running(snakemake) as (job, run):
    rank(job, run.out)
