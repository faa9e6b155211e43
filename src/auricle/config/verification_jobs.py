"""The jobs of a verification experiment."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from auricle.config.cells import Cell, Work
from auricle.config.datasets import split_reference
from auricle.config.experiments import Member, Verification
from auricle.config.image_jobs import ImageJobs, Parents
from auricle.config.jobs import Job, lineage
from auricle.errors import AuricleError

ACCESSORY_FOUND = "accessory_found"


@dataclass(frozen=True)
class Embedder:
    """One trained network of an experiment's grid."""

    train_dataset: str
    condition: str
    member: Member
    seed: int
    job: Job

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
        grid.condition, grid.recipe, grid.model, experiment.seeds
    ):
        member = Member(model=model, recipe=recipe)
        job = jobs.embedder(experiment.train, condition, member, seed, experiment.sides)
        yield Embedder(experiment.train, condition, member, seed, job)


def verification_work(jobs: ImageJobs, name: str, experiment: Verification) -> Work:
    work = Work()
    for embedder in embedders(jobs, experiment):
        for dataset, condition, protocol in product(
            experiment.test,
            experiment.test_conditions or [embedder.condition],
            experiment.protocols,
        ):
            job = _verify(jobs, experiment, embedder.job, dataset, condition, protocol)
            work.cells.append(embedder.cell(name, dataset, condition, protocol, job))
    return work


def audit(tested: Job, embedder: Job, sources: list[Job]) -> Job:
    """Check the test subjects against all that a model, tool or threshold was fitted on."""
    seen: dict[str, Job] = {}
    for job in lineage(sources):
        fitted_on = job.parents_as("members" if job.stage in ("learn", "verify") else "samples")
        seen |= {part.key: part for part in fitted_on}
        if any(judge.key == embedder.key for judge in job.parents_as("judge")):
            raise AuricleError(
                f"tools.{job.context['tool_name']}.identity names a recogniser that also scores "
                "its fillings, which would flatter them. Give it another `model` or `seed`."
            )
    parents: Parents = {"seen": [seen[key] for key in sorted(seen)], "tested": tested}
    return Job("audit", tested.name, parents=parents)


def _verify(
    jobs: ImageJobs,
    experiment: Verification,
    embedder: Job,
    reference: str,
    condition: str,
    protocol: str,
) -> Job:
    dataset, members = split_reference(reference)[0], jobs.members(reference)
    name = f"{embedder.name}-on-{reference}"
    inputs = {"model": embedder, "images": jobs.images(dataset, condition), "members": members}
    parents = {"embeddings": Job("embed", name, parents=inputs), "members": members}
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
    parents["audit"] = audit(members, embedder, list(parents.values()))
    return Job(
        "verify", f"{name}-{protocol}", {"protocol": protocol, "breakdowns": breakdowns}, parents
    )


def _accessories(jobs: ImageJobs, experiment: Verification, dataset: str) -> Job | None:
    """The masks of the first condition that restores, so that all conditions share the groups."""
    conditions = experiment.test_conditions or experiment.grid.condition
    return next(filter(None, (jobs.restoring(dataset, each) for each in conditions)), None)
