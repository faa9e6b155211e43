from auricle.runtime.inputs import folder, folders
from auricle.runtime.runner import running
from auricle.studies.scoring import rank

with running(snakemake) as (job, run):
    rank(job, folders(snakemake.input.members), folder(snakemake.input.images), run.out)
