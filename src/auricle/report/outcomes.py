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
        results=list(map(finished, _with_choices(plan).results)),
        occlusion_results=[
            replace(trial, result=finished(trial.result)) for trial in plan.occlusion_results
        ],
        validations=[finished(result, is_tested=False) for result in plan.validations],
    )


def scores_of(result: Result, job: Job | None = None) -> Path:
    """The folder of a result's scores without near-duplicates, or of its analysis's or fold's."""
    job = job or result.job
    return clean_scores(result.rescoring.path, job) if result.rescoring else job.path


def analysis_file(result: Result, name: str) -> Path:
    """A file of a result's `analyse` job."""
    assert result.analysis is not None
    return scores_of(result, result.analysis) / name


def _with_choices(plan: Plan) -> Plan:
    """The plan, in which each chosen result has its winner's model, recipe and settings."""
    if not any(result.choice for result in plan.results):
        return plan
    winner_of = cache(read_choice)
    winners = defaultdict(list)
    for result in plan.results:
        if result.choice:
            winners[_row_of(result)].append(result.candidates[winner_of(result.choice.path)])

    def named(result: Result) -> Result:
        if not result.choice:
            return result
        # Seeds that chose differently stay in one row, which names each of their winners.
        labels = [
            {"model": w.model, "recipe": w.recipe} | settings_of(plan.config, result.experiment, w)
            for w in winners[_row_of(result)]
        ]
        shown = {
            key: " or ".join(dict.fromkeys(label[key] for label in labels if key in label))
            for key in chain(*labels)
        }
        model, recipe = shown.pop("model"), shown.pop("recipe")
        winner = result.candidates[winner_of(result.choice.path)]
        return replace(result, model=model, recipe=recipe, settings=shown, members=(winner,))

    return replace(plan, results=list(map(named, plan.results)))


def _row_of(result: Result) -> str:
    return repr([result.key | {"seed": None}, result.candidates])
