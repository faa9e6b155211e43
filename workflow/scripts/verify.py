from auricle.hardware import usable_cores
from auricle.runtime.runner import running
from auricle.studies.scoring import verify

with running(snakemake) as (job, run):
    verify(job, run.out, min(snakemake.threads, usable_cores()))
