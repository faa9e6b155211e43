"""What only a finished run tells of its results: who won a choice, and what has diverged."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from auricle.plan import Plan
from auricle.plan.jobs import Job
from auricle.plan.results import Result, settings_of
from auricle.studies.choices import read_choice
from auricle.studies.divergence import has_diverged, trainings_behind
from auricle.studies.rescoring import clean_scores


def with_outcomes(plan: Plan) -> Plan:
    """The plan that tables and figures are made from."""
    diverged = cache(has_diverged)

    def finished(result: Result, is_tested: bool = True) -> Result:
        return replace(
            result,
            rescoring=plan.rescorings.get(result.experiment) if is_tested else None,
            diverged=any(map(diverged, trainings_behind(result.job))),
        )

    return replace(
        plan,
        cells=list(map(finished, _with_choices(plan).cells)),
        trials=[replace(trial, cell=finished(trial.cell)) for trial in plan.trials],
        validations=[finished(result, is_tested=False) for result in plan.validations],
    )


def scores_of(result: Result, job: Job | None = None) -> Path:
    """The folder of a result's scores without near-duplicates, or of its analysis's or fold's."""
    job = job or result.job
    return clean_scores(result.rescoring.path, job) if result.rescoring else job.path


def _with_choices(plan: Plan) -> Plan:
    """The plan, in which each chosen result has its winner's model, recipe and settings."""
    if not any(cell.choice for cell in plan.cells):
        return plan
    winners = defaultdict(list)
    for cell in plan.cells:
        if cell.choice:
            winners[_row_of(cell)].append(cell.candidates[read_choice(cell.choice.path)])

    def named(cell: Result) -> Result:
        if not cell.choice:
            return cell
        # Seeds that chose differently stay in one row, which names each of their winners.
        labels = [
            {"model": w.model, "recipe": w.recipe} | settings_of(plan.config, cell.experiment, w)
            for w in winners[_row_of(cell)]
        ]
        shown = {
            key: " or ".join(dict.fromkeys(label[key] for label in labels if key in label))
            for key in chain(*labels)
        }
        model, recipe = shown.pop("model"), shown.pop("recipe")
        winner = cell.candidates[read_choice(cell.choice.path)]
        return replace(cell, model=model, recipe=recipe, settings=shown, members=(winner,))

    return replace(plan, cells=list(map(named, plan.cells)))


def _row_of(cell: Result) -> str:
    return repr([cell.key | {"seed": None}, cell.candidates])
