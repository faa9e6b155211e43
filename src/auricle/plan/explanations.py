"""The jobs that explain the worst pairs of an experiment with `errors`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from auricle.plan.jobs import Job, Parents
from auricle.plan.results import Result

EXPLAINED_KINDS = ("false_match", "false_non_match")


def explanation_jobs(results: Iterable[Result], rescorings: Mapping[str, Job]) -> dict[Path, Job]:
    """One for each system's first seed, by the folder of its `analyse` job."""
    firsts: dict[str, Result] = {}
    for result in results:
        if result.analysis and "errors" in result.analysis.settings and result.networks:
            firsts.setdefault(repr(result.key | {"seed": None}), result)
    return {
        r.analysis.path: _explain(r.analysis, rescorings[r.experiment])
        for r in firsts.values()
        if r.analysis
    }


def _explain(analysis: Job, rescoring: Job) -> Job:
    """A sheet shows one condition's images, so it takes the networks that see the first one's."""
    (embeddings,) = analysis.parents_as("embeddings")
    embedded = embeddings.parents_as("embeddings") or [embeddings]  # an ensemble's are fused
    weighted = zip(embedded, embeddings.settings.get("weights", [1]), strict=True)
    networks = [(job, weight) for job, weight in weighted if job.parents_as("model")]
    (images,) = networks[0][0].parents_as("images")
    shown = [(job, weight) for job, weight in networks if job.input("images") == images.path]
    parents: Parents = {"analysis": analysis, "rescored": rescoring, "images": images}
    parents["model"] = [job.parents_as("model")[0] for job, _ in shown]
    return Job("explain", analysis.name, {"weights": [weight for _, weight in shown]}, parents)
