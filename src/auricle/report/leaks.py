"""What the report says of leaks that don't stop a run."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from auricle.data.near_duplicates import joining_subjects
from auricle.files import read_json
from auricle.plan import Plan
from auricle.plan.results import Result
from auricle.studies.near_duplicates import GROUPS, LeftOut
from auricle.studies.rescoring import left_out_of


def leak_warnings(plan: Plan) -> list[str]:
    """The audits' doubts about subjects who may be in two datasets, and near-duplicates."""
    audits = [job for job in plan.stage("audit") if "people" in job.settings]
    found = (each for job in audits for each in read_json(job.path / "warnings.json"))
    return list(dict.fromkeys([*found, *near_duplicate_counts(plan)]))


def left_out(result: Result) -> LeftOut | None:
    """The test images that a result leaves out. A cross-validation has them by fold."""
    if result.rescoring is None or result.folds:
        return None
    return left_out_of(result.rescoring.path, result.job)


def near_duplicate_counts(plan: Plan) -> Iterator[str]:
    """Some sentences for each set of datasets that has near-duplicates."""
    by_search: dict[Path, list[str]] = {}
    for name, job in plan.rescorings.items():
        by_search.setdefault(job.input("groups"), []).append(name)
    for search, names in by_search.items():
        if not len(groups := pd.read_parquet(search / GROUPS)):
            continue
        results = plan.tested
        found = (left_out(result) for result in results if result.experiment in names)
        most = max(len(each.ids) for each in found if each)
        count, joining = groups["group"].nunique(), joining_subjects(groups)
        yield (
            f"The data of {', '.join(map(plan.config.title, names))} has {len(groups):,} "
            f"near-duplicates in {count:,} group{'s' if count > 1 else ''}, of which "
            f"{joining or 'none'} {'join' if joining > 1 else 'joins'} two subjects. "
        ) + (
            f"The figures leave out up to {most:,} of a test set's images for that."
            if most
            else "They touch no figure."
        )
