from auricle.runtime.runner import running
from auricle.studies.timing import measure_models

with running(snakemake) as (job, run):
    measure_models(job.settings["timing"], run.device).to_csv(run.out / "timing.csv", index=False)
