from auricle.runtime.runner import running
from auricle.store.watching import record_files

with running(snakemake) as (job, run):
    record_files(job.files, run.out)
