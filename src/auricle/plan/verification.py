"""The jobs of a verification experiment."""

from itertools import product

from auricle.config.datasets import split_reference
from auricle.config.studies import Verification
from auricle.errors import AuricleError
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job, Parents
from auricle.plan.results import ExperimentJobs
from auricle.plan.systems import Embedder, System, systems
from auricle.plan.typed_jobs import FitJob

ACCESSORY_FOUND = "accessory_found"


def verification_jobs(jobs: ImageJobs, name: str, experiment: Verification) -> ExperimentJobs:
    """A result for each system, test set and protocol."""
    planned = ExperimentJobs()
    for system, dataset, protocol in product(
        systems(jobs, experiment), experiment.test, experiment.protocols
    ):
        job = _verify(jobs, experiment, system, dataset, protocol)
        if (cell := system.cell(name, dataset, protocol, job)).is_among(jobs.config.only):
            planned.cells.append(cell)
    return planned


def audit(tested: Job, scoring: list[Embedder], sources: list[Job]) -> Job:
    """Check the test subjects against all that a model, tool or threshold was fitted on."""
    seen: dict[str, Job] = {}
    for job in (each for source in sources for each in source.fits):
        fitted_on = job.parents_as("members" if job.stage in ("learn", "verify") else "samples")
        seen |= {part.key: part for part in fitted_on}
        identity_networks = product(
            job.parents_as("identity_network"), [each.job for each in scoring if each.job]
        )
        if any(
            _are_alike(identity_network, scorer) for identity_network, scorer in identity_networks
        ):
            assert isinstance(job, FitJob)
            raise AuricleError(
                f"tools.{job.tool_name}.identity names a recogniser that also scores "
                "its inpaintings, which would flatter them. Give it another `model`, or train it "
                "with another `seed`."
            )
    parents: Parents = {"seen": [seen[key] for key in sorted(seen)], "tested": tested}
    return Job("audit", tested.name, parents=parents)


def _are_alike(first: Job, second: Job) -> bool:
    """Whatever images they met, refined or not. A frozen network is alike under any seed."""
    first, second = first.unrefined, second.unrefined
    if all(job.settings["recipe"].strategy == "frozen" for job in (first, second)):
        return first.settings["model"] == second.settings["model"]
    return first.settings == second.settings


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
