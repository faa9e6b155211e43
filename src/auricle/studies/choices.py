"""Choosing among runs by their validation figures."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from auricle.config.metrics import is_better
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.studies.scores import read_metrics


def write_choice(candidates: Sequence[Sequence[Path]], metric: str, out: Path) -> None:
    """Write choice.json. A candidate has a folder of scores for each seed. The first wins a tie."""
    means = [fmean(_value(folder, metric) for folder in folders) for folders in candidates]
    best = 0
    for number, mean in enumerate(means):
        best = number if is_better(metric, mean, means[best]) else best
    write_json(out / "choice.json", {"metric": metric, "means": means, "chosen": best})


def read_choice(folder: Path) -> int:
    """The number of the chosen candidate, from 0."""
    return read_json(folder / "choice.json")["chosen"]


def _value(folder: Path, metric: str) -> float:
    if (value := read_metrics(folder)[metric]) is None:
        raise AuricleError(
            f"The validation images are too few to measure {metric}. Choose by another metric."
        )
    return value
