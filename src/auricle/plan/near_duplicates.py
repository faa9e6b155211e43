"""The jobs that find an experiment's near-duplicates, and score its results without them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from auricle.config.schema import Config
from auricle.plan import sources
from auricle.plan.jobs import Job, Parents
from auricle.plan.results import Result


def rescore_jobs(config: Config, results: Iterable[Result]) -> dict[str, Job]:
    """A job for each experiment of identification or verification, by its name.

    One for each result would nearly double a run's jobs.
    """
    scored = defaultdict(list)
    for result in results:
        if result.job.stage in ("rank", "verify"):
            scored[result.experiment].append(result.job)
    return {name: _rescore(config, _each_once(jobs)) for name, jobs in scored.items()}


def read_to_rescore(scored: Job) -> dict[str, list[Job]]:
    """By role, the jobs that say what a result was fitted and tested on."""
    if scored.stage == "rank":
        return {"split": scored.parents_as("members")[0].parents_as("split")}
    own = {role: scored.parents_as(role) for role in ("embeddings", "members", "sides")}
    return own | {"seen": scored.parents_as("audit")[0].parents_as("seen")}


def _rescore(config: Config, scored: Sequence[Job]) -> Job:
    read: dict[str, list[Job]] = defaultdict(list)
    for job in scored:
        for role, jobs in read_to_rescore(job).items():
            read[role] += jobs
    datasets = {name for jobs in read.values() for job in jobs for name in job.datasets}
    images = _each_once(sources.raw(config, name) for name in datasets)
    name = "+".join(sorted(datasets))
    search = Job("near_duplicates", name, parents={"images": images})
    parents: Parents = {role: _each_once(jobs) for role, jobs in read.items()}
    return Job("rescore", name, parents=parents | {"groups": search, "scored": scored})


def _each_once(jobs: Iterable[Job]) -> list[Job]:
    return sorted({job.id: job for job in jobs}.values(), key=lambda job: (job.key, job.id))
