from auricle.runner import running
from auricle.studies.posteriors import Posteriors, committee, write_ranks

with running(snakemake) as (job, run):
    write_ranks(committee([Posteriors.load(folder) for folder in job.inputs("members")]), run.out)
