"""Whether a training has diverged: it ended clearly worse than it began, and at chance."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from auricle.config.recipes import Recipe
from auricle.data.spreadsheets import write_csv
from auricle.files import read_json, write_json
from auricle.plan.jobs import Job, plain
from auricle.studies.choices import read_choice

CURVE, TRAINING_NOTES = "curve.csv", "training.json"

_CLEARLY = 0.4  # of the first loss, which is that of one step and so is noisy
_FAR = 2.0  # likewise
_SETTLING_STEPS = 50
_CHANCE_AUC = 0.55
# By stage, the parents through which a score comes from its networks.
_TOWARD_NETWORKS = {
    "pool": "folds",
    "rank": "members",
    "verify": "embeddings",
    "fuse": "embeddings",
    "embed": "model",
    "refine": "model",
}


def write_curve(curve: pd.DataFrame, out: Path, **notes: float) -> None:
    """Write a training's curve, and what else `has_diverged` needs."""
    write_csv(curve, out / CURVE)
    write_json(out / TRAINING_NOTES, curve.attrs | notes)


def is_clearly_worse(loss: float, initial_loss: float, by: float = _CLEARLY) -> bool:
    """A user's loss may be negative."""
    return loss > initial_loss + by * abs(initial_loss)


def winner_of(job: Job) -> Job:
    """The finished job itself, or the candidate that a `chosen` job stands for."""
    if job.stage != "chosen":
        return job
    return job.parents_as("candidates")[read_choice(job.input("choice"))]


def trainings_behind(job: Job) -> list[Job]:
    """The jobs that fitted the networks behind a finished job's scores or embeddings."""
    job = winner_of(job)
    if job.kind.follows_recipe:
        return [job]
    parents = job.parents_as(_TOWARD_NETWORKS.get(job.stage, ""))
    return [training for parent in parents for training in trainings_behind(parent)]


def rests_on_diverged(job: Job) -> bool:
    """Whether any of those trainings has diverged."""
    return any(map(has_diverged, trainings_behind(job)))


def has_diverged(training: Job) -> bool:
    """It is judged by the training's own figures, and never by test images."""
    if not (training.path / CURVE).exists():  # a frozen network or a probe
        return False
    curve = pd.read_csv(training.path / CURVE)
    notes = _notes(training, curve)
    validated = curve.filter(like="validation_").notna().any(axis=1)
    recipe = Recipe.model_validate(plain(training.settings)["recipe"])
    judged = curve[validated] if recipe.keep_best and validated.any() else curve.tail(1)
    loss, start = judged["loss"].min(), notes["initial_loss"]
    if not is_clearly_worse(loss, start):
        return False
    if training.stage == "learn" and not is_clearly_worse(loss, start, by=_FAR):
        # A healthy margin loss swings widely between batches, and may double in its first steps.
        steps = len(curve) * len(_subjects(training)) / recipe.step_size
        if steps < _SETTLING_STEPS or not is_clearly_worse(loss, curve["loss"].iloc[0]):
            return False
    if "accuracy" in curve:
        return bool(judged["accuracy"].max() <= _highest_by_chance(_subjects(training)))
    return notes.get("training_auc", 1) <= _CHANCE_AUC


def _notes(training: Job, curve: pd.DataFrame) -> dict[str, Any]:
    """Stored trainings may lack the first step's loss. A new classifier's is that of guessing."""
    file = training.path / TRAINING_NOTES
    notes = read_json(file) if file.exists() else {}
    if not notes.get("initial_loss"):  # 0, if a miner found no pair
        is_classifier = training.stage == "identify"
        guessing = math.log(_subjects(training).nunique())
        notes["initial_loss"] = guessing if is_classifier else curve["loss"].iloc[0]
    return notes


def _subjects(training: Job) -> pd.Series:
    """Each training image's subject."""
    if training.stage == "identify":
        split = pd.read_parquet(training.input("split") / "split.parquet")
        return split["subject"][split["role"] == "train"]
    return pd.read_parquet(training.input("members") / "manifest.parquet")["subject"]


def _highest_by_chance(subjects: pd.Series) -> float:
    """The accuracy of always naming the commonest subject, and three standard errors."""
    share = subjects.value_counts(normalize=True).max()
    return share + 3 * math.sqrt(share * (1 - share) / len(subjects))
