import numpy as np

from auricle.data.external import EMBEDDINGS
from auricle.hardware import usable_cores
from auricle.metrics.evaluation import Evaluation
from auricle.runtime.runner import running
from auricle.studies.identities import read_members
from auricle.studies.verification import write_verification

with running(snakemake) as (job, run):
    calibration = job.optional_input("calibration")
    write_verification(
        np.load(job.input("embeddings") / EMBEDDINGS),
        read_members(job.input("members"), *map(job.optional_input, ["sides", "accessories"])),
        run.out,
        **job.settings,
        calibration=calibration and Evaluation.load(calibration),
        threads=min(snakemake.threads, usable_cores()),
    )
