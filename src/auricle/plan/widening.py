"""A narrow run's plan, with the config's other results that the store already holds."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from auricle.config.experiments import CLEAN, OCCLUDED
from auricle.errors import AuricleError
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job
from auricle.plan.planner import Plan, experiment_jobs
from auricle.plan.results import ExperimentJobs, OcclusionResult, Result

T = TypeVar("T")


def widened(plan: Plan, is_held: Callable[[Job], bool]) -> Plan:
    """Add what `run`, `only` or `skip_datasets` left out, if its jobs are held or run anyway."""
    if plan.config.unselected() == plan.config:
        return plan
    whole = _whole(plan)

    def is_stored(job: Job) -> bool:
        return job.path in plan.jobs or is_held(job)

    def has_result(result: Result) -> bool:
        return all(map(is_stored, filter(None, [result.job, result.analysis, *result.checks])))

    def has_trial(trial: OcclusionResult) -> bool:
        return has_result(trial.result) and (trial.error is None or is_stored(trial.error))

    every = [result for jobs in whole.values() for result in jobs.results]
    results = _merged(plan.results, every, has_result, _row)
    every_trial = [trial for jobs in whole.values() for trial in jobs.occlusion_results]
    trials = _merged(
        plan.occlusion_results, every_trial, has_trial, lambda t: (_row(t.result), t.masks)
    )
    trials = _with_their_baselines(trials)
    shown = {result.experiment for result in [*results, *(trial.result for trial in trials)]}
    shown |= {
        name for name, jobs in whole.items() if not jobs.results and not jobs.occlusion_results
    }
    others = [jobs for name, jobs in whole.items() if name in shown]
    validations = [result for jobs in others for result in jobs.validations]
    validations = _merged(plan.validations, validations, has_result, _row)
    extras = [job for jobs in others for job in jobs.extras]
    extras = _merged(plan.extras, extras, is_stored, lambda job: job.path)
    names = {result.experiment for result in [*results, *validations, *(t.result for t in trials)]}
    names |= {name for name in shown & whole.keys() if any(map(is_stored, whole[name].extras))}
    names |= set(plan.experiments)
    rows = set(map(_row, results))
    skipped = [result for result in plan.skipped if _row(result) not in rows]
    wider = replace(
        plan,
        results=results,
        occlusion_results=trials,
        validations=validations,
        extras=extras,
        skipped=skipped,
        experiments=[name for name in plan.config.experiments if name in names],
        unselected=len(set(map(_row, every)) - rows - set(map(_row, skipped))),
    )
    return replace(wider, held=frozenset(wider.jobs.keys() - plan.jobs.keys()))


def _whole(plan: Plan) -> dict[str, ExperimentJobs]:
    jobs, planned = ImageJobs(plan.config.unselected()), {}
    for name in plan.config.experiments:
        with suppress(AuricleError):  # what can't be planned has nothing in the store
            planned[name] = experiment_jobs(jobs, name)
    return planned


def _merged(
    selected: Iterable[T],
    whole: Iterable[T],
    is_held: Callable[[T], bool],
    identity: Callable[[T], Hashable],
) -> list[T]:
    """The selected items and the held ones, in the order that a whole run gives them."""
    wanted = {identity(item): item for item in selected}
    ordered = {identity(item): item for item in whole if identity(item) in wanted or is_held(item)}
    return list((ordered | wanted).values())


def _row(result: Result) -> str:
    return repr([result.key, result.candidates, result.job.path])


def _with_their_baselines(trials: list[OcclusionResult]) -> list[OcclusionResult]:
    """Restored images are measured against the same network's clean and occluded ones."""

    def network(trial: OcclusionResult) -> str:
        return repr(trial.result.key | {"condition": None})

    found = {(network(trial), trial.result.condition) for trial in trials}
    return [t for t in trials if {(network(t), CLEAN), (network(t), OCCLUDED)} <= found]
