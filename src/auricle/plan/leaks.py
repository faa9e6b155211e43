"""The jobs that look for leaks from what was fitted on to what is tested."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from auricle.errors import AuricleError
from auricle.plan.jobs import Job, Parents
from auricle.plan.typed_jobs import ExportJob, FitJob, PartJob


def fitted_on(sources: Iterable[Job]) -> list[PartJob]:
    """The images that the models, tools and thresholds behind these jobs were fitted on."""
    parts = {
        part.key: part
        for source in sources
        for job in source.fits
        for part in parts_of(job, "members" if job.stage in ("learn", "verify") else "samples")
    }
    return [parts[key] for key in sorted(parts)]


def parts_of(job: Job, role: str) -> list[PartJob]:
    """The parts of datasets that a job takes in one role, also where they were combined first."""
    found = [part for each in job.parents_as(role) for part in each.parents_as("parts") or [each]]
    return [part for part in found if isinstance(part, PartJob)]


def exports_behind(trainings: Iterable[Job]) -> list[ExportJob]:
    """The exported models that these start from or are taught by, each under its strictest use."""
    found = [
        model for job in trainings for model in job.all_parents if isinstance(model, ExportJob)
    ]
    strictest = {model.key: model for model in sorted(found, key=lambda m: not m.other_people)}
    return [strictest[key] for key in sorted(strictest)]


def export_audit(tested: PartJob, models: list[ExportJob], **split: Job) -> Job:
    """The job that looks for a test set among what exported models were trained on."""
    settings: dict[str, object] = {"other_people": [model.other_people for model in models]}
    settings |= {} if split else {"people": tested.people}
    return Job(
        "audit", f"{tested.name}-exports", settings, {"tested": tested, "models": models, **split}
    )


def labelled_for(images: Job) -> list[PartJob]:
    """The images whose subjects a network learned, to teach a tool behind this image set."""
    networks = [each for job in images.fits for each in job.parents_as("identity_network")]
    # Tools such as ear maskers learn no subjects, and neither does a frozen network.
    learners = [job for job in networks if job.stage == "refine"]
    learners += [job.unrefined for job in networks if not _is_frozen(job.unrefined)]
    parts = {
        part.key: part
        for job in learners
        for part in parts_of(job, "samples" if job.stage == "refine" else "members")
    }
    return [parts[key] for key in sorted(parts)]


def people_audits(verify: Job) -> Iterator[Job]:
    """The jobs that look for a test set's subjects, and its validation set's, under other ids
    and among those whom an exported model was trained on."""
    calibrations = [each for each in verify.parents_as("calibration") if each.stage == "verify"]
    for job in [verify, *calibrations]:
        tested, *seen = audited_parts(job.parents_as("audit")[0])
        if models := exports_behind(job.fits):
            yield export_audit(tested, models)
        if others := [p for p in seen if p.dataset != tested.dataset or tested.has_typed_ids]:
            settings = {"people": [[p.reference, p.people, p.ruled_out] for p in [tested, *others]]}
            parents: Parents = {"tested": tested, "seen": others}
            yield Job("audit", f"{tested.name}-people", settings, parents)


def audited_parts(audit: Job) -> list[PartJob]:
    """The test set of an audit, and then the sets that it is compared with."""
    parts = audit.parents_as("tested") + audit.parents_as("seen")
    return [part for part in parts if isinstance(part, PartJob)]


def label_audits(tested: PartJob, split: Job, labelled: Sequence[PartJob]) -> Iterator[Job]:
    """The job that looks for a split's test images among those whose subjects were learned."""
    if labelled:
        parents: Parents = {"tested": tested, "split": split, "seen": labelled}
        yield Job("audit", f"{split.name}-labels", parents=parents)


def require_other_identity_networks(sources: Iterable[Job], scorers: Sequence[Job]) -> None:
    """Refuse an inpainter that was taught by one of the networks that score its work."""
    scorers = [training for each in scorers for training in each.trainings]
    for job in (each for source in sources for each in source.fits):
        if any(_are_alike(*pair) for pair in product(job.parents_as("identity_network"), scorers)):
            assert isinstance(job, FitJob)
            raise AuricleError(
                f"tools.{job.tool_name}.identity names a recogniser that also scores "
                "its inpaintings, which would flatter them. Give it another `model`, or train it "
                "with another `seed`."
            )


def _are_alike(first: Job, second: Job) -> bool:
    """Whatever images they met, refined or not. A frozen network is alike under any seed."""
    first, second = first.unrefined, second.unrefined
    if _is_frozen(first) and _is_frozen(second):
        return first.settings["model"] == second.settings["model"]
    return first.settings == second.settings


def _is_frozen(network: Job) -> bool:
    return network.settings["recipe"].strategy in ("frozen", "probe")
