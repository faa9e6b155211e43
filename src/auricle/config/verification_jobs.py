"""The jobs of a verification experiment."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from auricle.config.cells import Cell, Work
from auricle.config.datasets import split_reference
from auricle.config.experiments import ELSEWHERE, Member, Verification
from auricle.config.image_jobs import ImageJobs, Parents
from auricle.config.jobs import Job
from auricle.config.model_names import GIVEN_PREFIX, is_given
from auricle.config.source_jobs import given_embeddings
from auricle.errors import AuricleError

ACCESSORY_FOUND = "accessory_found"


@dataclass(frozen=True)
class Embedder:
    """One trained network of an experiment's grid."""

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

    def cell(self, experiment: str, dataset: str, condition: str, protocol: str, job: Job) -> Cell:
        return Cell(
            experiment=experiment,
            study="verification",
            train_dataset=self.train_dataset,
            train_condition=self.condition,
            dataset=dataset,
            condition=condition,
            model=self.member.model,
            recipe=self.member.recipe,
            protocol=protocol,
            seed=self.seed,
            members=(self.member,),
            job=job,
        )


def embedders(jobs: ImageJobs, experiment: Verification) -> Iterator[Embedder]:
    grid = experiment.grid
    for condition, recipe, model, seed in product(
        grid.condition, grid.recipe, grid.networks, experiment.seeds
    ):
        member = Member(model=model, recipe=recipe)
        job = jobs.embedder(experiment.train, condition, member, seed, experiment.sides)
        yield Embedder(experiment.train, condition, member, seed, job)


def _given(jobs: ImageJobs, experiment: Verification) -> Iterator[Embedder]:
    """They are the same for every seed, so they run under the first alone."""
    for member in experiment.grid.members:
        if is_given(member.model):
            given = jobs.config.embeddings[member.model.removeprefix(GIVEN_PREFIX)]
            yield Embedder(ELSEWHERE, given.condition, member, experiment.seeds[0], None)


def verification_work(jobs: ImageJobs, name: str, experiment: Verification) -> Work:
    work = Work()
    for embedder in [*embedders(jobs, experiment), *_given(jobs, experiment)]:
        conditions = (embedder.job and experiment.test_conditions) or [embedder.condition]
        for dataset, condition, protocol in product(
            experiment.test,
            conditions,
            experiment.protocols,
        ):
            job = _verify(jobs, experiment, embedder, dataset, condition, protocol)
            work.cells.append(embedder.cell(name, dataset, condition, protocol, job))
    return work


def audit(tested: Job, embedder: Job | None, sources: list[Job]) -> Job:
    """Check the test subjects against all that a model, tool or threshold was fitted on."""
    seen: dict[str, Job] = {}
    for job in (each for source in sources for each in source.fits):
        fitted_on = job.parents_as("members" if job.stage in ("learn", "verify") else "samples")
        seen |= {part.key: part for part in fitted_on}
        if embedder and any(_are_alike(judge, embedder) for judge in job.parents_as("judge")):
            raise AuricleError(
                f"tools.{job.context['tool_name']}.identity names a recogniser that also scores "
                "its fillings, which would flatter them. Give it another `model`, or train it "
                "with another `seed`."
            )
    parents: Parents = {"seen": [seen[key] for key in sorted(seen)], "tested": tested}
    return Job("audit", tested.name, parents=parents)


def _are_alike(first: Job, second: Job) -> bool:
    """Whatever pictures they met. A frozen network is the same under any seed."""
    if all(job.settings["recipe"].strategy == "frozen" for job in (first, second)):
        return first.settings["model"] == second.settings["model"]
    return first.settings == second.settings


def _verify(
    jobs: ImageJobs,
    experiment: Verification,
    embedder: Embedder,
    reference: str,
    condition: str,
    protocol: str,
) -> Job:
    dataset, members = split_reference(reference)[0], jobs.members(reference)
    embeddings = embedder.embed(jobs, jobs.images(dataset, condition), members, reference)
    name, parents = embeddings.name, {"embeddings": embeddings, "members": members}
    is_test = reference != experiment.validation
    breakdowns = sorted(experiment.breakdowns) if is_test else []
    if experiment.sides and (protocol == "ear" or "side" in breakdowns):
        parents["sides"] = jobs.annotations_of(experiment.sides, dataset)
    if is_test and (accessories := _accessories(jobs, experiment, dataset)):
        parents["accessories"] = accessories
        breakdowns = sorted({*breakdowns, ACCESSORY_FOUND})
    if is_test and experiment.validation:
        parents["calibration"] = _verify(
            jobs, experiment, embedder, experiment.validation, condition, protocol
        )
    parents["audit"] = audit(members, embedder.job, list(parents.values()))
    return Job(
        "verify", f"{name}-{protocol}", {"protocol": protocol, "breakdowns": breakdowns}, parents
    )


def _accessories(jobs: ImageJobs, experiment: Verification, dataset: str) -> Job | None:
    """The masks of the first condition that restores, so that all conditions share the groups."""
    conditions = experiment.test_conditions or experiment.grid.condition
    return next(filter(None, (jobs.restoring(dataset, each) for each in conditions)), None)
