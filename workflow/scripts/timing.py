from auricle.data.spreadsheets import write_csv
from auricle.runtime.runner import running
from auricle.studies.timing import measure_models

with running(snakemake) as (job, run):
    write_csv(measure_models(job.settings["timing"], run.device), run.out / "timing.csv")
