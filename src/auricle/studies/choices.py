"""Choosing among runs by their validation figures."""

from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import fmean

from auricle.config.metrics import METRICS
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.studies.scores import read_metrics


def write_choice(
    candidates: Sequence[Sequence[Path]], metric: str, out: Path, diverged: Collection[int] = ()
) -> None:
    """Write choice.json. A candidate has a folder of scores for each seed. The first wins a tie.

    Those whose numbers are in `diverged` can't win, unless all are. That result counts as failed.
    """
    means = [fmean(_value(folder, metric) for folder in folders) for folders in candidates]
    best, *others = [number for number in range(len(means)) if number not in diverged] or [0]
    for number in others:
        if METRICS[metric].beats(means[number], means[best]):
            best = number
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
