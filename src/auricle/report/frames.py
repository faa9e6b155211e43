"""The long tables that programs read: metrics.csv, breakdowns.csv and comparisons.csv."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from typing import Any

import pandas as pd

from auricle.config import Plan
from auricle.config.cells import CELL_COLUMNS, Cell
from auricle.config.experiments import Comparison, Study
from auricle.metrics.holm import holm
from auricle.metrics.intervals import compare
from auricle.report.series import SERIES_COLUMNS, Series, series_of
from auricle.studies.breakdowns import BREAKDOWN_COLUMNS
from auricle.studies.scores import read_metrics

_COMPARED = {"identification": ("rank1", "rank5"), "verification": ("auc", "eer")}
_COMPARISON_COLUMNS = [
    "factor",
    "first",
    "second",
    "metric",
    "difference",
    "low",
    "high",
    "p_value",
]
# A committee may mix recipes, and a model is mostly trained in the condition it is tested in.
_BROUGHT_ALONG = {"model": ["recipe", "train_dataset"], "condition": ["train_condition"]}
_COUNTS = ("genuine_pairs", "impostor_pairs")


def metrics_frame(plan: Plan) -> pd.DataFrame:
    """What is not measurable has no row."""
    rows = [
        _key(cell) | {"metric": metric, "value": value}
        for cell in plan.cells
        for metric, value in read_metrics(cell.job.path).items()
        if value is not None and metric not in _COUNTS
    ]
    return pd.DataFrame(rows, columns=[*CELL_COLUMNS, "metric", "value"])


def breakdowns_frame(plan: Plan) -> pd.DataFrame:
    rows = [
        _key(cell) | row
        for cell in plan.cells
        if cell.job.settings["breakdowns"]
        for row in pd.read_parquet(cell.job.path / "breakdowns.parquet").to_dict("records")
    ]
    return pd.DataFrame(rows, columns=[*CELL_COLUMNS, *BREAKDOWN_COLUMNS])


def comparisons_frame(plan: Plan) -> pd.DataFrame:
    """Columns in which the two sides differ are empty. `p_corrected` is by Holm's method, over the
    comparisons of one experiment and metric."""
    rows: list[dict[str, Any]] = []
    everything = series_of(plan)
    for name, experiment in plan.config.experiments.items():
        series = [each for each in everything if each.first.experiment == name]
        for comparison in experiment.compare if isinstance(experiment, Study) else []:
            rows += _differences(series, comparison)
    frame = pd.DataFrame(rows, columns=[*SERIES_COLUMNS, *_COMPARISON_COLUMNS])
    families = frame.dropna(subset="p_value").groupby(["experiment", "metric"])["p_value"]
    return frame.assign(p_corrected=families.transform(lambda values: holm(values.tolist())))


def _differences(series: list[Series], comparison: Comparison) -> Iterator[dict[str, Any]]:
    factor, (first, second) = comparison.factor, comparison.values
    for each, other in _pairs(series, comparison):
        shared = {column: value for column, value in each.key.items() if value == other.key[column]}
        labels = dict.fromkeys(SERIES_COLUMNS, "") | shared
        labels |= {"factor": factor, "first": first, "second": second}
        if factor == "model" and not labels["condition"]:
            labels["first"] += f" ({each.first.condition})"
            labels["second"] += f" ({other.first.condition})"
        for metric in _COMPARED[each.first.study]:
            ours, theirs = each.estimates(metric), other.estimates(metric)
            if ours and theirs:
                found = asdict(compare(ours, theirs))
            else:
                found = {"difference": (each.mean(metric) or 0) - (other.mean(metric) or 0)}
            yield labels | {"metric": metric} | found


def _pairs(series: list[Series], comparison: Comparison) -> list[tuple[Series, Series]]:
    """The series that differ only in the factor, or else also in what it brings with it."""
    factor = comparison.factor
    sides = ([s for s in series if s.key[factor] == value] for value in comparison.values)
    candidates = list(product(*sides))

    def differing_only_in(*varied: str) -> list[tuple[Series, Series]]:
        fixed = set(SERIES_COLUMNS) - set(varied)
        return [(a, b) for a, b in candidates if all(a.key[c] == b.key[c] for c in fixed)]

    along = [factor, *_BROUGHT_ALONG.get(factor, [])]
    pairs = differing_only_in(factor) or differing_only_in(*along)
    if factor == "model" and not pairs:  # a committee may bring conditions of its own
        return differing_only_in(*along, "train_condition", "condition")
    return pairs


def _key(cell: Cell) -> dict[Any, Any]:
    return {column: getattr(cell, column) for column in CELL_COLUMNS}
