from functools import partial

from auricle.data.image_set import ImageSet
from auricle.plan.jobs import BOARDS, TRAINING_SETS
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.embedding import ValidationSet, fit_embedder
from auricle.studies.identities import read_members

with running(snakemake) as (job, run):
    validation = None
    if members := folder(snakemake.input.validation_members):
        members = read_members(members, folder(snakemake.input.validation_sides))
        validation = ValidationSet(ImageSet(folder(snakemake.input.validation_images)), members)
    run.train_once(
        partial(
            fit_embedder,
            ImageSet(folder(snakemake.input.images)),
            read_members(folder(snakemake.input.members), folder(snakemake.input.sides)),
            **job.settings,
            weights=folder(snakemake.input.weights),
            start=folder(snakemake.input.start),
            targets=folder(snakemake.input.targets),
            cache=TRAINING_SETS,
            board=BOARDS / job.id,
            validation=validation,
        )
    )
