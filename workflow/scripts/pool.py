from auricle.runtime.runner import running
from auricle.studies.scoring import pool

with running(snakemake) as (job, run):
    pool(job.inputs("folds"), run.out)
