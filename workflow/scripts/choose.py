from auricle.runtime.runner import running
from auricle.studies.choices import write_choice
from auricle.studies.divergence import rests_on_diverged

with running(snakemake) as (job, run):
    scored = {parent.key: parent for parent in run.jobs_at(snakemake.input.validations)}
    candidates = [[scored[key] for key in keys] for keys in job.settings["candidates"]]
    paths = [[validation.path for validation in seeds] for seeds in candidates]
    diverged = [n for n, seeds in enumerate(candidates) if any(map(rests_on_diverged, seeds))]
    write_choice(paths, job.settings["metric"], run.out, diverged)
