from auricle.runtime.runner import running
from auricle.studies.costs import write_costs

with running(snakemake) as (job, run):
    write_costs({each.place: each.path for each in run.jobs_at(snakemake.input.model)}, run.out)
