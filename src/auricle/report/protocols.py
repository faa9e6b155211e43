"""The further protocols' rows for fairness.csv and errors.csv."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from auricle.files import read_json
from auricle.metrics.estimate import Estimate
from auricle.metrics.intervals import interval
from auricle.plan import Plan
from auricle.plan.results import CELL_COLUMNS, Result
from auricle.report.outcomes import scores_of
from auricle.report.redaction import Redaction
from auricle.report.seed_groups import GROUP_COLUMNS, SeedGroup, seed_groups_of, with_figures
from auricle.studies.protocols import ERROR_COLUMNS

_FAIRNESS = ["attribute", "group", "images", "subjects", "metric", "mean", "low", "high"]


def analysed(plan: Plan, protocol: str) -> list[SeedGroup]:
    """The results whose experiment asks for this protocol. A cross-validation has it by fold."""
    groups = with_figures(seed_groups_of(plan, "verification", with_folds=True))
    return [each for each in groups if (job := each.first.analysis) and protocol in job.settings]


def analysis_file(result: Result, name: str) -> Path:
    """A file of a result's `analyse` job."""
    assert result.analysis is not None
    return scores_of(result, result.analysis) / name


def fairness_frame(plan: Plan) -> pd.DataFrame:
    """fairness.csv: each group's FMR and FNMR, as a mean over seeds with its interval."""
    rows = [row for each in analysed(plan, "fairness") for row in fairness_rows(each)]
    return pd.DataFrame(rows, columns=[*GROUP_COLUMNS, *plan.swept, *_FAIRNESS])


def fairness_rows(seed_group: SeedGroup) -> Iterator[dict[str, Any]]:
    """One system's rows of fairness.csv. A rate that can't be measured has no `mean`."""
    files = (analysis_file(cell, "fairness.json") for cell in seed_group.cells)
    redaction, dataset = Redaction(seed_group.config), seed_group.first.dataset
    for seeds in zip(*(read_json(file)["groups"] for file in files), strict=True):
        group = redaction.group(dataset, seeds[0]["attribute"], seeds[0]["group"])
        for metric in ("fmr", "fnmr"):
            row = seed_group.key | seeds[0] | {"group": group, "metric": metric}
            estimates = [Estimate(**each[metric]) for each in seeds if each[metric]]
            yield row | (asdict(interval(estimates)) if estimates else {})


def errors_frame(plan: Plan) -> pd.DataFrame:
    """errors.csv: each result's worst errors and doubtful labels."""
    tables = [
        pd.read_parquet(analysis_file(cell, "errors.parquet")).assign(**cell.key)
        for each in analysed(plan, "errors")
        for cell in each.cells
    ]
    columns = [*CELL_COLUMNS, *plan.swept, *ERROR_COLUMNS]
    return (pd.concat(tables) if tables else pd.DataFrame()).reindex(columns=columns)
