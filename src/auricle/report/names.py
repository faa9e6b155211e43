"""What datasets and models are called in tables and figures."""

import re
from collections.abc import Collection
from itertools import chain, count

from anyascii import anyascii

from auricle.config import Config
from auricle.config.conditions import Crop, Restore
from auricle.config.datasets import split_reference
from auricle.data.image_set import Row
from auricle.plan.jobs import digest

_AMIC_MARGIN = 0.05  # any wider, and hair and neck make the task easier


def set_title(config: Config, reference: str, condition: str = "raw") -> str:
    """A set's title, such as `EarVN1.0 test, aligned`. Synthetic data is always called that."""
    dataset, part = split_reference(reference)
    settings = config.datasets[dataset]
    condition_title = f", {config.title(condition)}" if condition != "raw" else ""
    if own := config.titles.get(reference) or config.titles.get(dataset):
        is_drawn = settings.layout == "synthetic" and "synthetic" not in own.lower()
        part_title = f" {part.strip()}" if part and reference not in config.titles else ""
        return own + (" (synthetic)" if is_drawn else "") + part_title + condition_title
    if ensembles_dataset(config, reference, condition) == "amic":
        return "AMIC (automatic crop)"
    title = settings.published.title if settings.published else dataset
    namesakes = [d for d in config.datasets.values() if d.published and d.published.title == title]
    if len(namesakes) > 1:
        title = f"{title} ({dataset})"
    if settings.layout == "synthetic" and "synthetic" not in dataset.lower():
        title += " (synthetic)"
    return title + (f" {part.strip()}" if part else "") + condition_title


def training_sets(config: Config, experiment: str, train_dataset: str) -> list[str]:
    """The datasets or parts behind a result's `train_dataset`, in which several are joined."""
    references = getattr(config.experiments[experiment], "train", [])
    return references if len(references) > 1 else [train_dataset]


def training_title(
    config: Config, experiment: str, train_dataset: str, condition: str = "raw"
) -> str:
    """The title of what a result was trained on."""
    references = training_sets(config, experiment, train_dataset)
    return " and ".join(set_title(config, reference, condition) for reference in references)


def ensembles_dataset(config: Config, reference: str, condition: str) -> str | None:
    """Which of the ensembles paper's three datasets this is, if any."""
    dataset, part = split_reference(reference)
    release = None if part else config.datasets[dataset].release_id
    if condition == "raw":
        return {"ami": "ami", "wput_3348": "wput"}.get(release or "")
    step = config.conditions.get(condition)
    is_tight = isinstance(step, Crop) and step.source == "raw" and step.margin <= _AMIC_MARGIN
    return "amic" if release == "ami" and is_tight else None


def step_title(step: Restore) -> str:
    """The title of the inpainter that a step really ran."""
    return f"{step.label} behind a gate" if step.gate else step.label


def file_name(*parts: str) -> str:
    """Join names into one that is safe for a file and for LaTeX."""
    if not (name := "_".join(parts)).isascii():
        name = f"{anyascii(name)}_{digest(name)[:4]}"  # two names may be transliterated alike
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name)


def unused_name(name: str, taken: Collection[str]) -> str:
    """A file's name, with a number if it would replace another where case doesn't count."""
    lowered = set(map(str.lower, taken))
    numbered = (f"{name}_{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each.lower() not in lowered)


def trained_note(key: Row) -> str:
    """The training condition, where it isn't the test's."""
    differs = key["train_condition"] not in ("", key["condition"])
    return f", trained {key['train_condition']}" if differs else ""
