from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.rescoring import rescore

with running(snakemake) as (job, run):
    rescore(run.jobs_at(snakemake.input.scored), folder(snakemake.input.groups), run.out)
