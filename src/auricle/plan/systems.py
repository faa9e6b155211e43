"""What gets a row in a verification experiment: its networks, and ensembles of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

from auricle.config.datasets import split_reference
from auricle.config.experiments import EXTERNAL, EnsembleMember, Member
from auricle.config.model_names import is_given
from auricle.config.schema import Config
from auricle.config.studies import Verification
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job
from auricle.plan.results import Result, SystemNetwork, joined, settings_of
from auricle.plan.sources import given_embeddings
from auricle.plan.typed_jobs import ImagesJob


@dataclass(frozen=True)
class Embedder:
    """One trained network."""

    train_dataset: str
    condition: str
    member: Member
    seed: int
    job: Job | None  # None for embeddings that were computed elsewhere
    choice: Job | None = None  # which of `candidates` it is
    candidates: tuple["Embedder", ...] = ()

    def embed(self, jobs: ImageJobs, images: Job, members: ImagesJob, label: str) -> Job:
        if self.job is None:
            return given_embeddings(jobs.config, self.member.model, members)
        parents = {"model": self.job, "images": images, "members": members}
        return Job("embed", f"{self.job.name}-on-{label}", parents=parents)


class SystemMember(NamedTuple):
    """One network of a system, with the condition that it is tested in."""

    embedder: Embedder
    tested_in: str
    weight: float = 1.0


@dataclass(frozen=True)
class System:
    """What gets a row in the results. It scores a pair by its members' weighted mean cosine."""

    name: str
    seed: int
    members: tuple[SystemMember, ...]

    @classmethod
    def alone(cls, embedder: Embedder, tested_in: str) -> Self:
        return cls(embedder.member.model, embedder.seed, (SystemMember(embedder, tested_in),))

    @property
    def embedders(self) -> list[Embedder]:
        return [member.embedder for member in self.members]

    def embed(self, jobs: ImageJobs, reference: str) -> Job:
        dataset, members = split_reference(reference)[0], jobs.members(reference)
        found = [
            (embedder.embed(jobs, jobs.images(dataset, condition), members, reference), weight)
            for embedder, condition, weight in self.members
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

    def result(
        self, config: Config, experiment: str, dataset: str, protocol: str, job: Job
    ) -> Result:
        conditions = [member.tested_in for member in self.members]
        networks = [SystemNetwork(by.job, at, weight) for by, at, weight in self.members if by.job]
        return Result(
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
            networks=tuple(networks) if len(networks) == len(self.members) else (),
            mixes_conditions=len(set(conditions)) > 1,
            member_conditions=tuple(conditions),
            settings=settings_of(config, experiment, *(each.member for each in self.embedders)),
            choice=self.embedders[0].choice,
            candidates=tuple(each.member for each in self.embedders[0].candidates),
        )


def embedders(jobs: ImageJobs, experiment: Verification) -> Iterator[Embedder]:
    """The networks of the grid."""
    grid = experiment.grid
    for condition, member, seed in product(grid.condition, grid.trained, experiment.seeds):
        yield embedder_of(jobs, experiment, member, condition, seed)


def systems(jobs: ImageJobs, experiment: Verification) -> Iterator[System]:
    """Each network alone in each of its test conditions, then the ensembles."""
    for embedder in embedders(jobs, experiment):
        for condition in experiment.test_conditions or [embedder.condition]:
            yield System.alone(embedder, condition)
    for member in experiment.grid.members:
        if is_given(member.model):  # the same for every seed, so it runs under the first alone
            given = embedder_of(jobs, experiment, member, "raw", experiment.seeds[0])
            yield System.alone(given, given.condition)
    for name in experiment.committees:
        yield from _ensembles(jobs, experiment, name)


def _ensembles(jobs: ImageJobs, experiment: Verification, name: str) -> Iterator[System]:
    def member(member: EnsembleMember, trained_in: str, tested_in: str, seed: int) -> SystemMember:
        embedder = embedder_of(jobs, experiment, member, member.condition or trained_in, seed)
        is_fixed = member.condition or embedder.job is None
        return SystemMember(embedder, embedder.condition if is_fixed else tested_in, member.weight)

    members = experiment.ensemble_members(name)
    pairs = [
        (trained_in, tested_in)
        for trained_in in experiment.grid.condition
        for tested_in in experiment.test_conditions or [trained_in]
    ]
    if all(member.condition or is_given(member.model) for member in members):
        pairs = pairs[:1]
    seeds = experiment.seeds[: 1 if all(is_given(each.model) for each in members) else None]
    for conditions, seed in product(pairs, seeds):
        yield System(name, seed, tuple(member(each, *conditions, seed) for each in members))


def embedder_of(
    jobs: ImageJobs, experiment: Verification, member: Member, condition: str, seed: int
) -> Embedder:
    """One member's network in one condition, or its given embeddings."""
    if is_given(member.model):
        return Embedder(EXTERNAL, jobs.config.given(member.model).condition, member, seed, None)
    job = jobs.embedder(
        experiment.train, condition, member, seed, experiment.sides, experiment.validation
    )
    return Embedder("+".join(experiment.train), condition, member, seed, job)


def _each(conditions: list[str]) -> str:
    """With repeats, or an ensemble's cells in two conditions could get one label."""
    return "+".join(conditions) if len(set(conditions)) > 1 else conditions[0]
