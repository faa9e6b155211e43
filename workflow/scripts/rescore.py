from auricle.runtime.runner import running
from auricle.studies.rescoring import rescore

with running(snakemake) as (job, run):
    rescore(job.parents_as("scored"), job.input("groups"), run.out)
