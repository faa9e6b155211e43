from functools import partial

import pandas as pd

from auricle.config.model_names import is_own
from auricle.data.image_set import ImageSet
from auricle.plan.jobs import BOARDS, FEATURES, TRAINING_SETS
from auricle.runtime.inputs import folder
from auricle.runtime.runner import running
from auricle.studies.identification import fit_classifier, write_held_out, write_posteriors

with running(snakemake) as (job, run):
    images = ImageSet(folder(snakemake.input.images))
    split = pd.read_parquet(folder(snakemake.input.split) / "split.parquet")
    recipe = job.settings["recipe"]
    # A user's code may change under the same weights.
    features = None if is_own(job.settings["model"]) else FEATURES
    run.train_once(
        partial(
            fit_classifier,
            images,
            split,
            **job.settings,
            weights=folder(snakemake.input.weights),
            start=folder(snakemake.input.start),
            cache=TRAINING_SETS,
            board=BOARDS / job.id,
            features=features,
        )
    )
    write_posteriors(run.out, images, split, run.device, recipe, features)
    if recipe.validate_every:
        write_held_out(run.out, images, split, recipe, job.settings["seed"], run.device)
