from auricle.hardware import usable_cores
from auricle.runtime.runner import running
from auricle.studies.scoring import analyse

with running(snakemake) as (job, run):
    analyse(job, run.out, min(snakemake.threads, usable_cores()), job.input("calibration"))
