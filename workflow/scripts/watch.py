from auricle.data.watching import record_files
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    record_files(job.files, run.out)
