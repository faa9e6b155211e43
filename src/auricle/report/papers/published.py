"""The papers' tables as printed, and the settings behind them."""

from pathlib import Path
from typing import Any

import pandas as pd

from auricle.config.applicability import Use, unmet_need
from auricle.config.recipes import Recipe
from auricle.report.seed_groups import SeedGroup

_ENSEMBLES_EPOCHS = {"scratch": 500, "feature_extraction": 200, "fine_tuning": 150}

TRAINING_CLASSES = 2404  # the overlap paper's "subjects", which we read as sides of people

# One GPU's part of that paper's training, and all of the de-occlusion paper's.
OVERLAP_RECIPE = Recipe(
    epochs=100,
    batch_size=128,
    optimizer="adamw",
    learning_rate=0.001,
    weight_decay=0.1,
    schedule="linear",
    warmup_epochs=10,
    clip_norm=5,
    drop_last=True,
    mixed_precision=True,
    fit="stretch",
    normalize="model",
    augmentation=None,
)


def published(table: str) -> pd.DataFrame:
    """One of the papers' tables as printed, by the name of its CSV file."""
    return pd.read_csv(Path(__file__).with_name(f"{table}.csv"))


def overlap_recipe(size: str) -> Recipe:
    """The overlap paper's recipe as its authors' code has it, for a ViT of size t, s, b or l."""
    masking = 0.1 if size in ("b", "l") else 0.0
    return OVERLAP_RECIPE.model_copy(update={"accumulate": 2, "token_masking": masking})


def ensembles_recipe(strategy: str, dataset: str) -> Recipe:
    """The recipe in section 4 of the ensembles paper. `dataset` is ami, amic or wput."""
    is_scratch = strategy == "scratch"
    values: dict[str, Any] = {
        "epochs": _ENSEMBLES_EPOCHS[strategy],
        "step_epochs": 100 if is_scratch else 50,
    }
    if dataset == "wput":
        values = {"canvas": (170, 220), "learning_rate": 0.02, "step_divisor": 5}
        values |= {"epochs": 900 if is_scratch else 300, "step_epochs": 300 if is_scratch else 100}
    values |= {"strategy": strategy, "augmentation": {"chain": "ensembles"}}
    return Recipe.model_validate(values | {"freeze_statistics": strategy != "feature_extraction"})


def departures(ours: Use, theirs: Recipe, own_canvas: tuple[int, int]) -> list[str]:
    """Each setting that applies and differs from the paper's, in a few words."""
    mine, papers = (
        recipe.model_dump() | {"canvas": recipe.canvas or own_canvas}
        for recipe in (ours.recipe, theirs)
    )
    return [
        f"other {name}"
        if isinstance(value, dict) or isinstance(papers[name], dict)
        else f"{name} {value} (the paper: {papers[name]})"
        for name, value in mine.items()
        if value != papers[name] and not unmet_need(name, ours)
    ]


def our_cells(column: str, ours: SeedGroup, is_published: bool, metric: str) -> dict[str, str]:
    """Our figure for a paper's table. Beside a published one, it counts near-duplicates as the
    paper does, and the clean figure follows it."""
    clean = ours.text(metric)
    if not (is_published and ours.has_near_duplicates):
        return {column: clean}
    as_published = ours.as_published.text(metric)
    return {column: as_published, f"{column} without near-duplicates": clean}
