"""The long tables that programs read: metrics.csv and breakdowns.csv."""

from typing import Any

import pandas as pd

from auricle.plan import Plan
from auricle.plan.results import CELL_COLUMNS, Result
from auricle.report.outcomes import scores_of
from auricle.report.redaction import Redaction
from auricle.report.seed_groups import SeedGroup
from auricle.studies.breakdowns import BREAKDOWN_COLUMNS

_COUNTS = ("genuine_pairs", "impostor_pairs")


def metrics_frame(plan: Plan) -> pd.DataFrame:
    """The rows of metrics.csv: one for each result and metric that is measurable."""
    rows = [
        cell.key | {"metric": metric, "value": value}
        for cell in plan.cells
        for metric, value in _metrics(plan, cell).items()
        if value is not None and not any(count in metric for count in _COUNTS)
    ]
    rows += [
        each.key | {"metric": f"validation_{metric}", "value": value}
        for each in plan.validations
        for metric, value in _metrics(plan, each).items()
        if value is not None and not metric.startswith(_COUNTS)
    ]
    return _frame(plan, rows, ["metric", "value"])


def breakdowns_frame(plan: Plan) -> pd.DataFrame:
    """The rows of breakdowns.csv: each result's metrics for each group of images."""
    redaction = Redaction(plan.config)
    rows = [
        cell.key | row | {"group": redaction.group(cell.dataset, row["attribute"], row["group"])}
        for cell in plan.cells
        if cell.job.settings.get("breakdowns") and SeedGroup(plan.config, [cell]).has_figures
        for row in pd.read_parquet(scores_of(cell) / "breakdowns.parquet").to_dict("records")
    ]
    return _frame(plan, rows, BREAKDOWN_COLUMNS)


def _metrics(plan: Plan, cell: Result) -> dict[str, float | None]:
    if cell.diverged:
        return {"diverged": 1}
    scored = SeedGroup(plan.config, [cell])
    metrics = dict(scored.metrics[0])
    if scored.has_near_duplicates:
        for word, each in (("with", scored.as_published), ("without", scored)):
            metrics |= {f"{name}_{word}_near_duplicates": v for name, v in each.metrics[0].items()}
    return metrics


def _frame(plan: Plan, rows: list[dict[Any, Any]], columns: list[str]) -> pd.DataFrame:
    swept = plan.swept
    frame = pd.DataFrame(rows, columns=[*CELL_COLUMNS, *swept, *columns])
    return frame.fillna(dict.fromkeys(swept, ""))
