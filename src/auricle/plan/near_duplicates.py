"""The jobs that find an experiment's near-duplicates, and score its results without them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from auricle.config.schema import Config
from auricle.plan import sources
from auricle.plan.jobs import Job, Parents
from auricle.plan.results import Result


def rescore_jobs(config: Config, results: Iterable[Result]) -> dict[str, Job]:
    """A job for each experiment that ranks or verifies, by its name.

    One for each result would nearly double a run's jobs.
    """
    scored: dict[str, list[Job]] = defaultdict(list)
    for result in results:
        if result.job.stage in ("rank", "verify", "pool"):
            scored[result.experiment] += filter(None, [result.job, result.analysis])
    return {name: _rescore(config, _each_once(jobs)) for name, jobs in scored.items()}


def fitted_before(scored: Job) -> list[Job]:
    """The jobs that list what a result was fitted on: a split, or sets of images."""
    if scored.stage == "rank":
        return scored.parents_as("members")[0].parents_as("split")
    return [part for audit in scored.parents_as("audit") for part in audit.parents_as("seen")]


def _rescore(config: Config, scored: Sequence[Job]) -> Job:
    datasets = sorted({name for job in scored for name in job.datasets})
    images = _each_once(sources.raw(config, name) for name in datasets)
    name = "+".join(datasets)
    parents: Parents = {
        "groups": Job("near_duplicates", name, parents={"images": images}),
        "scored": scored,
        "their_inputs": _each_once(parent for job in scored for parent in job.all_parents),
        "fitted_on": _each_once(part for job in scored for part in fitted_before(job)),
    }
    return Job("rescore", name, parents=parents)


def _each_once(jobs: Iterable[Job]) -> list[Job]:
    return sorted({job.id: job for job in jobs}.values(), key=lambda job: (job.key, job.id))
