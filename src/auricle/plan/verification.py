"""The jobs of a verification experiment."""

from dataclasses import replace
from itertools import product

from auricle.config.datasets import split_reference
from auricle.config.studies import Verification
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job
from auricle.plan.leaks import fitted_on, people_audits, require_other_identity_networks
from auricle.plan.results import ExperimentJobs
from auricle.plan.systems import Embedder, System, systems

ACCESSORY_FOUND = "accessory_found"


def verification_jobs(jobs: ImageJobs, name: str, experiment: Verification) -> ExperimentJobs:
    """A result for each system, test set and protocol."""
    planned = ExperimentJobs()
    for system, dataset, protocol in product(
        systems(jobs, experiment), experiment.test, experiment.protocols
    ):
        job = _verify(jobs, experiment, system, dataset, protocol)
        if (cell := system.cell(name, dataset, protocol, job)).is_among(jobs.config.only):
            planned.cells.append(replace(cell, checks=tuple(people_audits(job))))
    return planned


def audit(tested: Job, scoring: list[Embedder], sources: list[Job]) -> Job:
    """Check the test subjects against all that a model, tool or threshold was fitted on."""
    require_other_identity_networks(sources, [each.job for each in scoring if each.job])
    return Job("audit", tested.name, parents={"seen": fitted_on(sources), "tested": tested})


def _verify(
    jobs: ImageJobs, experiment: Verification, system: System, reference: str, protocol: str
) -> Job:
    dataset, members = split_reference(reference)[0], jobs.members(reference)
    embeddings = system.embed(jobs, reference)
    name, parents = embeddings.name, {"embeddings": embeddings, "members": members}
    is_test = reference != experiment.validation
    breakdowns = sorted(experiment.breakdowns) if is_test else []
    if experiment.sides and (protocol == "ear" or "side" in breakdowns):
        parents["sides"] = jobs.annotations_of(experiment.sides, dataset)
    if is_test and (accessories := _accessories(jobs, experiment, dataset)):
        parents["accessories"] = accessories
        breakdowns = sorted({*breakdowns, ACCESSORY_FOUND})
    if is_test and experiment.validation:
        parents["calibration"] = _verify(jobs, experiment, system, experiment.validation, protocol)
    parents["audit"] = audit(members, system.embedders, list(parents.values()))
    return Job(
        "verify", f"{name}-{protocol}", {"protocol": protocol, "breakdowns": breakdowns}, parents
    )


def _accessories(jobs: ImageJobs, experiment: Verification, dataset: str) -> Job | None:
    """The masks of the first condition that restores, so that all conditions share the groups."""
    conditions = experiment.test_conditions or experiment.grid.condition
    conditions = conditions + [m.condition for m in experiment.all_ensemble_members if m.condition]
    return next(filter(None, (jobs.restoring(dataset, each) for each in conditions)), None)
