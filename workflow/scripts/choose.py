from auricle.runtime.runner import running
from auricle.studies.choices import write_choice
from auricle.studies.divergence import rests_on_diverged

with running(snakemake) as (job, run):
    scored = {each.key: each for each in job.parents_as("validations")}
    candidates = [[scored[key] for key in keys] for keys in job.settings["candidates"]]
    folders = [[each.path for each in seeds] for seeds in candidates]
    diverged = [n for n, seeds in enumerate(candidates) if any(map(rests_on_diverged, seeds))]
    write_choice(folders, job.settings["metric"], run.out, diverged)
