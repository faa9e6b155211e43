"""The one table into which all results' figures are read from the store."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from auricle.plan.results import Result
from auricle.report.outcomes import scores_of
from auricle.studies.scores import read_estimates, read_metrics

_COLUMNS = ["result", "metric", "value", "with_near_duplicates", "estimate"]


def scores_frame(results: Sequence[Result]) -> pd.DataFrame:
    """A row for each metric of each result, whose place in `results` is the column `result`.

    `value` leaves near-duplicates out, and so does the `estimate` that intervals need. Neither is
    there for a figure that isn't measurable, or whose training has diverged.
    """
    rows = []
    for number, result in enumerate(results):
        for job in filter(None, [result.job, result.analysis]):
            found = _figures(scores_of(result, job), job.path)
            rows += [
                (number, name, *([None] * 3 if result.diverged else own)) for name, *own in found
            ]
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    return frame.astype({"value": float, "with_near_duplicates": float})


def _figures(clean: Path, whole: Path) -> list[tuple[Any, ...]]:
    values, of_all, estimates = read_metrics(clean), read_metrics(whole), read_estimates(clean)
    return [
        (name, values.get(name), of_all.get(name), estimates.get(name)) for name in values | of_all
    ]
