from auricle.hardware import usable_cores
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.scoring import analyse, read_test_set

with running(snakemake) as (job, run):
    tested = read_test_set(
        job,
        min(snakemake.threads, usable_cores()),
        embeddings=folder(snakemake.input.embeddings),
        members=folder(snakemake.input.members),
        sides=folder(snakemake.input.sides),
        index=folder(snakemake.input.index),
    )
    analyse(job, tested, folder(snakemake.input.calibration), run.out)
