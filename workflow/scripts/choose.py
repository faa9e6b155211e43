from auricle.runtime.runner import running
from auricle.studies.choices import write_choice

with running(snakemake) as (job, run):
    folders = {each.key: each.path for each in job.parents_as("validations")}
    candidates = [[folders[key] for key in keys] for keys in job.settings["candidates"]]
    write_choice(candidates, job.settings["metric"], run.out)
