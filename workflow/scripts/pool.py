from auricle.runtime.inputs import folders
from auricle.runtime.runner import running
from auricle.studies.scoring import pool

with running(snakemake) as (job, run):
    pool(folders(snakemake.input.folds), run.out)
