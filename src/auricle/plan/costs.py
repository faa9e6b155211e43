"""The job that measures the size and speed of a run's networks."""

from collections.abc import Iterable

from auricle.plan.jobs import Job
from auricle.plan.results import Result


def networks_of(result: Result) -> list[Job]:
    """The fitted networks behind a result. There are none if it rests on given embeddings."""
    if result.job.stage != "rank":
        return [each.job for each in result.networks]
    members = result.job.parents_as("members")
    return [] if any(each.stage == "classify" for each in members) else members


def cost_job(results: Iterable[Result]) -> Job | None:
    """One job for all networks, since latencies from different machines can't be compared."""
    networks = {job.path: job for result in results for job in networks_of(result)}
    ordered = [networks[path] for path in sorted(networks)]
    return Job("cost", "models", parents={"model": ordered}) if networks else None
