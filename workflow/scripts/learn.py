from functools import partial

from auricle.data.image_set import ImageSet
from auricle.plan.jobs import BOARDS, TRAINING_SETS
from auricle.runtime.runner import running
from auricle.studies.embedding import ValidationSet, fit_embedder
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    validation = None
    if members := job.optional_input("validation_members"):
        members = read_members(members, job.optional_input("validation_sides"))
        validation = ValidationSet(ImageSet(job.input("validation_images")), members)
    run.train_once(
        partial(
            fit_embedder,
            ImageSet(job.input("images")),
            read_members(job.input("members"), job.optional_input("sides")),
            **job.settings,
            weights=job.optional_input("weights"),
            start=job.optional_input("start"),
            targets=job.optional_input("targets"),
            cache=TRAINING_SETS,
            board=BOARDS / job.id,
            validation=validation,
        )
    )
