"""What the report says of leaks that don't stop a run."""

from collections.abc import Iterator

import pandas as pd

from auricle.data.near_duplicates import joining_subjects
from auricle.files import read_json
from auricle.plan import Plan
from auricle.plan.results import Result
from auricle.studies.near_duplicates import GROUPS, Rescored


def leak_warnings(plan: Plan) -> list[str]:
    """The audits' doubts about subjects who may be in two datasets, and near-duplicates."""
    audits = [job for job in plan.stage("audit") if "people" in job.settings]
    found = (each for job in audits for each in read_json(job.path / "warnings.json"))
    return list(dict.fromkeys([*found, *near_duplicate_counts(plan)]))


def rescored(plan: Plan, result: Result) -> Rescored | None:
    """A result without near-duplicates, if its study has such a figure."""
    job = plan.rescorings.get(result.experiment)
    return Rescored.load(job.path / f"{result.job.key}.json") if job and not result.folds else None


def near_duplicate_counts(plan: Plan) -> Iterator[str]:
    """Some sentences for each experiment whose datasets have near-duplicates."""
    for name, job in plan.rescorings.items():
        if len(groups := pd.read_parquet(job.input("groups") / GROUPS)):
            found = (rescored(plan, cell) for cell in plan.cells if cell.experiment == name)
            crossing = max(each.crossing for each in found if each)
            yield (
                f"The datasets of {name} hold {len(groups):,} near-duplicates. Groups of them: "
                f"{groups['group'].nunique():,}. Groups that join two subjects: "
                f"{joining_subjects(groups):,}. Most images of one test set whose near-duplicate "
                f"was fitted on: {crossing:,}."
            )
