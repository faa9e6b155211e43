"""curves.csv: each training's figures, epoch by epoch."""

import pandas as pd

from auricle.config.sweeps import settings_text
from auricle.plan import Plan
from auricle.plan.results import settings_of
from auricle.studies.divergence import has_diverged

TRAINING_COLUMNS = ["experiment", "train_dataset", "train_condition", "model", "recipe", "settings"]


def curves_frame(plan: Plan) -> pd.DataFrame:
    """A row for each epoch of each network of the grids, and of verification's ensembles."""
    curves: dict[tuple[object, ...], pd.DataFrame] = {}
    for result in plan.results + plan.validations:
        if result.choice:
            continue  # its candidates are among the validations
        for member, network in zip(result.members, result.networks, strict=False):
            training = network.job.unrefined
            (images,) = training.parents_as("images")
            labels = {
                "experiment": result.experiment,
                "train_dataset": result.train_dataset,
                "train_condition": getattr(images, "condition", "raw"),
                "model": member.model,
                "recipe": member.recipe,
                "settings": settings_text(settings_of(plan.config, result.experiment, member)),
                "seed": result.seed,
            }
            has_epochs = training.settings["recipe"].trains
            if has_epochs and (key := tuple(labels.values())) not in curves:
                curves[key] = pd.read_csv(training.path / "curve.csv").assign(**labels)
                if result.diverged and has_diverged(training):
                    curves[key]["diverged"] = 1
    first = [*TRAINING_COLUMNS, "seed", "epoch", "loss"]
    frame = pd.concat(curves.values(), ignore_index=True) if curves else pd.DataFrame(columns=first)
    return frame[[*first, *frame.columns.drop(first)]]
