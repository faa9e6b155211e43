from auricle.recognizer.reuse import import_model
from auricle.runtime.runner import running

with running(snakemake) as (job, run):
    import_model(job.folder.expanduser(), run.out)
