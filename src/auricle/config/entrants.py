"""What gets a row in a verification experiment: its networks, and committees of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

from auricle.config.cells import Cell, Exportable, joined
from auricle.config.datasets import split_reference
from auricle.config.experiments import ELSEWHERE, Member, Scorer, Verification
from auricle.config.image_jobs import ImageJobs
from auricle.config.jobs import Job
from auricle.config.model_names import is_given
from auricle.config.source_jobs import given_embeddings


@dataclass(frozen=True)
class Embedder:
    """One trained network."""

    train_dataset: str
    condition: str
    member: Member
    seed: int
    job: Job | None  # None for embeddings that were computed elsewhere

    def embed(self, jobs: ImageJobs, images: Job, members: Job, label: str) -> Job:
        if self.job is None:
            return given_embeddings(jobs.config, self.member.model, members)
        parents = {"model": self.job, "images": images, "members": members}
        return Job("embed", f"{self.job.name}-on-{label}", parents=parents)


class Vote(NamedTuple):
    embedder: Embedder
    tested_in: str
    weight: float = 1.0


@dataclass(frozen=True)
class Entrant:
    """It scores a pair by the weighted mean of its votes' cosines."""

    name: str
    seed: int
    votes: tuple[Vote, ...]

    @classmethod
    def alone(cls, embedder: Embedder, tested_in: str) -> Self:
        return cls(embedder.member.model, embedder.seed, (Vote(embedder, tested_in),))

    @property
    def embedders(self) -> list[Embedder]:
        return [vote.embedder for vote in self.votes]

    def embed(self, jobs: ImageJobs, reference: str) -> Job:
        dataset, members = split_reference(reference)[0], jobs.members(reference)
        found = [
            (embedder.embed(jobs, jobs.images(dataset, condition), members, reference), weight)
            for embedder, condition, weight in self.votes
        ]
        if len(found) == 1:
            return found[0][0]
        weights: dict[str, float] = {}
        for job, weight in found:  # two members can be one and the same in some condition
            weights[job.key] = weights.get(job.key, 0) + weight
        parts = sorted({job.key: job for job, _ in found}.values(), key=lambda job: job.key)
        settings = {"weights": [weights[job.key] for job in parts]}
        name = f"committee-of-{len(parts)}-seed{self.seed}-on-{reference}"
        return Job("fuse", name, settings, {"embeddings": parts})

    def cell(self, experiment: str, dataset: str, protocol: str, job: Job) -> Cell:
        conditions = [vote.tested_in for vote in self.votes]
        networks = [Exportable(by.job, at, weight) for by, at, weight in self.votes if by.job]
        return Cell(
            experiment=experiment,
            study="verification",
            train_dataset=joined(each.train_dataset for each in self.embedders),
            train_condition=_each([each.condition for each in self.embedders]),
            dataset=dataset,
            condition=_each(conditions),
            model=self.name,
            recipe=joined(each.member.recipe for each in self.embedders),
            protocol=protocol,
            seed=self.seed,
            members=tuple(each.member for each in self.embedders),
            job=job,
            networks=tuple(networks) if len(networks) == len(self.votes) else (),
            mixes_conditions=len(set(conditions)) > 1,
            member_conditions=tuple(conditions),
        )


def embedders(jobs: ImageJobs, experiment: Verification) -> Iterator[Embedder]:
    """The networks of the grid."""
    grid = experiment.grid
    for condition, recipe, model, seed in product(
        grid.condition, grid.recipe, grid.networks, experiment.seeds
    ):
        yield _embedder(jobs, experiment, Member(model=model, recipe=recipe), condition, seed)


def entrants(jobs: ImageJobs, experiment: Verification) -> Iterator[Entrant]:
    for embedder in embedders(jobs, experiment):
        for condition in experiment.test_conditions or [embedder.condition]:
            yield Entrant.alone(embedder, condition)
    for member in experiment.grid.members:
        if is_given(member.model):  # the same for every seed, so it runs under the first alone
            given = _embedder(jobs, experiment, member, "raw", experiment.seeds[0])
            yield Entrant.alone(given, given.condition)
    for name in experiment.committees:
        yield from _committees(jobs, experiment, name)


def _committees(jobs: ImageJobs, experiment: Verification, name: str) -> Iterator[Entrant]:
    def vote(scorer: Scorer, trained_in: str, tested_in: str, seed: int) -> Vote:
        embedder = _embedder(jobs, experiment, scorer, scorer.condition or trained_in, seed)
        is_fixed = scorer.condition or embedder.job is None
        return Vote(embedder, embedder.condition if is_fixed else tested_in, scorer.weight)

    scorers = experiment.scorers(name)
    pairs = [
        (trained_in, tested_in)
        for trained_in in experiment.grid.condition
        for tested_in in experiment.test_conditions or [trained_in]
    ]
    if all(scorer.condition or is_given(scorer.model) for scorer in scorers):
        pairs = pairs[:1]
    seeds = experiment.seeds[: 1 if all(is_given(each.model) for each in scorers) else None]
    for conditions, seed in product(pairs, seeds):
        yield Entrant(name, seed, tuple(vote(each, *conditions, seed) for each in scorers))


def _embedder(
    jobs: ImageJobs, experiment: Verification, member: Member, condition: str, seed: int
) -> Embedder:
    if is_given(member.model):
        return Embedder(ELSEWHERE, jobs.config.given(member.model).condition, member, seed, None)
    job = jobs.embedder(experiment.train, condition, member, seed, experiment.sides)
    return Embedder(experiment.train, condition, member, seed, job)


def _each(conditions: list[str]) -> str:
    """With repeats, or a committee's cells in two conditions could get one label."""
    return "+".join(conditions) if len(set(conditions)) > 1 else conditions[0]
