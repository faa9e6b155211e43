import numpy as np

from auricle.data.external import EMBEDDINGS
from auricle.data.sources import checksums_in
from auricle.hardware import usable_cores
from auricle.metrics.evaluation import Evaluation
from auricle.runtime.runner import running
from auricle.studies.analysis import write_analysis
from auricle.studies.identities import identities, read_members
from auricle.studies.protocols import TestSet

with running(snakemake) as (job, run):
    settings = dict(job.settings)
    members = read_members(job.input("members"), job.optional_input("sides"))
    members = members.set_index(members["id"].rename("image"))
    tested = TestSet(
        np.load(job.input("embeddings") / EMBEDDINGS),
        members,
        identities(members, settings.pop("protocol")),
        job.parents["members"].name,
        min(snakemake.threads, usable_cores()),
        checksums_in(job.input("index")),
    )
    write_analysis(tested, Evaluation.load(job.input("calibration")), run.out, **settings)
