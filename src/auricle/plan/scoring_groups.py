"""Which embedding and scoring jobs a cluster gets as one submission."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from auricle.plan.jobs import Job


class ScoringGroup(NamedTuple):
    """One network's or ensemble's jobs on all its test sets. They run one after another."""

    name: str
    size: int
    embeds: bool  # with a network, so that the whole group runs on a GPU


def scoring_groups(jobs: Iterable[Job]) -> dict[Path, ScoringGroup]:
    """The group of each `embed`, `fuse` and `verify` job, by the job's place in the store."""
    members = defaultdict(list)
    for job in jobs:
        if job.stage in ("embed", "fuse", "verify"):
            members[_scorer(job)].append(job)
    return {
        job.path: ScoringGroup(f"score-{scorer}", len(group), group[0].stage == "embed")
        for scorer, group in members.items()
        for job in group
    }


def _scorer(job: Job) -> str:
    if job.stage == "embed":
        return job.parents_as("model")[0].key
    if job.stage == "adopt_embeddings":
        return "given"
    scorers = sorted(map(_scorer, job.parents_as("embeddings")))
    return scorers[0] if job.stage == "verify" else "-".join(["ensemble", *scorers])
