"""The long tables of metrics, breakdowns, costs, fairness and errors, which programs read."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from auricle.config.costs import COSTS, Cost
from auricle.files import read_json
from auricle.metrics.estimate import Estimate
from auricle.metrics.intervals import interval
from auricle.plan import Plan
from auricle.plan.costs import networks_of
from auricle.plan.results import CELL_COLUMNS, Result
from auricle.report.outcomes import analysis_file, scores_of
from auricle.report.redaction import Redaction
from auricle.report.seed_groups import GROUP_COLUMNS, SeedGroup
from auricle.studies.breakdowns import BREAKDOWN_COLUMNS
from auricle.studies.protocols import ERROR_COLUMNS

_COUNTS = ("genuine_pairs", "impostor_pairs")
_FAIRNESS = ["attribute", "group", "images", "subjects", "metric", "mean", "low", "high"]


def metrics_frame(plan: Plan, scores: pd.DataFrame, validations: pd.DataFrame) -> pd.DataFrame:
    """A row for each result and metric that is measurable, from the two `scores_frame`s."""
    rows = [
        result.key | {"metric": prefix + metric, "value": value}
        for prefix, results, found in [
            ("", plan.results, scores),
            ("validation_", plan.validations, validations),
        ]
        for result, (_, own) in zip(results, found.groupby("result"), strict=True)
        for metric, value in _metrics(result, own.set_index("metric")).items()
        if pd.notna(value) and not any(count in metric for count in _COUNTS)
    ]
    return _frame(plan, rows, ["metric", "value"])


def _metrics(result: Result, scores: pd.DataFrame) -> dict[Any, float]:
    if result.diverged:
        return {"diverged": 1}
    metrics = scores["value"].to_dict()
    if scores_of(result) != result.job.path:
        for word, column in (("with", "with_near_duplicates"), ("without", "value")):
            metrics |= scores[column].add_suffix(f"_{word}_near_duplicates").to_dict()
    return metrics


def breakdowns_frame(plan: Plan, scores: pd.DataFrame) -> pd.DataFrame:
    """Each result's metrics for each group of images."""
    redaction, measured = Redaction(plan.config), set(scores.dropna(subset="value")["result"])
    rows = [
        result.key
        | row
        | {"group": redaction.group(result.dataset, row["attribute"], row["group"])}
        for number, result in enumerate(plan.results)
        if result.job.settings.get("breakdowns") and number in measured
        for row in pd.read_parquet(scores_of(result) / "breakdowns.parquet").to_dict("records")
    ]
    return _frame(plan, rows, BREAKDOWN_COLUMNS)


def costs_frame(plan: Plan, groups: list[SeedGroup]) -> pd.DataFrame:
    """A row for each seed of each result that has networks."""
    measured = read_json(plan.cost.path / COSTS) if plan.cost else {}
    rows = [
        result.key | Cost.of_all([Cost(**measured[job.place]) for job in networks]).model_dump()
        for group in groups
        for result in group.results
        if (networks := networks_of(result))
    ]
    return _frame(plan, rows, list(Cost.model_fields)).astype({"flops": "Int64"})


def fairness_frame(plan: Plan, groups: list[SeedGroup]) -> pd.DataFrame:
    """Each group's FMR and FNMR as a mean over seeds, with its interval, if it can be measured."""
    rows = [row for group in groups for row in _fairness_rows(group, Redaction(plan.config))]
    return pd.DataFrame(rows, columns=[*GROUP_COLUMNS, *plan.swept, *_FAIRNESS])


def _fairness_rows(group: SeedGroup, redaction: Redaction) -> Iterator[dict[str, Any]]:
    files = (analysis_file(result, "fairness.json") for result in group.results)
    for seeds in zip(*(read_json(file)["groups"] for file in files), strict=True):
        name = redaction.group(group.first.dataset, seeds[0]["attribute"], seeds[0]["group"])
        for metric in ("fmr", "fnmr"):
            row = group.key | seeds[0] | {"group": name, "metric": metric}
            estimates = [Estimate(**seed[metric]) for seed in seeds if seed[metric]]
            yield row | (asdict(interval(estimates)) if estimates else {})


def errors_frame(plan: Plan, groups: list[SeedGroup]) -> pd.DataFrame:
    """Each result's worst errors and doubtful labels."""
    tables = [
        pd.read_parquet(analysis_file(result, "errors.parquet")).assign(**result.key)
        for group in groups
        for result in group.results
    ]
    columns = [*CELL_COLUMNS, *plan.swept, *ERROR_COLUMNS]
    return (pd.concat(tables) if tables else pd.DataFrame()).reindex(columns=columns)


def _frame(plan: Plan, rows: list[dict[Any, Any]], columns: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=[*CELL_COLUMNS, *plan.swept, *columns])
    return frame.fillna(dict.fromkeys(plan.swept, ""))
