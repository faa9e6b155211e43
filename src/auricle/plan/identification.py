"""The jobs of an identification experiment."""

from collections.abc import Iterator
from itertools import product

from auricle.config.datasets import split_reference
from auricle.config.experiments import Member
from auricle.config.model_names import is_given, revision_of
from auricle.config.only import Only
from auricle.config.schema import Config
from auricle.config.studies import Identification
from auricle.errors import AuricleError
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job, Parents
from auricle.plan.leaks import label_audits, labelled_for, require_other_identity_networks
from auricle.plan.results import ExperimentJobs, Result, SystemNetwork, joined
from auricle.plan.sources import given_embeddings
from auricle.plan.typed_jobs import GradCamJob


def identification_jobs(jobs: ImageJobs, name: str, experiment: Identification) -> ExperimentJobs:
    """A result for each model or ensemble, dataset, condition and seed; Grad-CAM and timing."""
    planned, only = ExperimentJobs(), jobs.config.only
    for dataset, condition in product(experiment.datasets, experiment.grid.condition):
        for (model, members), seed in product(experiment.systems(), experiment.seeds):
            if not _is_tested_in(jobs.config, experiment, members, condition):
                continue
            fitted = [_identify(jobs, experiment, dataset, condition, m, seed) for m in members]
            # An ensemble fuses posteriors, which say nothing of other people.
            can_embed = len(members) == 1 and not is_given(members[0].model)
            cell = Result(
                experiment=name,
                study=experiment.study,
                train_dataset=dataset,
                train_condition=condition,
                dataset=dataset,
                condition=condition,
                model=model,
                recipe=joined(member.recipe for member in members),
                protocol=experiment.split.protocol,
                seed=seed,
                members=tuple(members),
                job=_rank(fitted, experiment.breakdowns),
                networks=(SystemNetwork(fitted[0], condition),) if can_embed else (),
                checks=tuple(_audits(jobs, dataset, fitted)),
            )
            if cell.is_among(only):
                planned.cells.append(cell)
        for member in map(experiment.member, experiment.gradcam):
            seed, place = experiment.seeds[0], {"condition": [condition], "dataset": [dataset]}
            if not only.takes(model=[member.model], recipe=[member.recipe], seed=[seed], **place):
                continue
            shown = _identify(jobs, experiment, dataset, condition, member, seed)
            parents = {"fitted": shown, "images": shown.parents["images"]}
            planned.extras.append(
                GradCamJob(
                    "gradcam",
                    shown.name,
                    parents=parents,
                    dataset=dataset,
                    condition=condition,
                    member=member,
                )
            )
    # Timing has models and nothing else, so it goes with any of its experiment's cells.
    timing = experiment.timing
    if timing and planned.cells and Only(model=only.model).takes(model=timing.models):
        planned.extras.append(Job("timing", "models", {"timing": timing}))
    return planned


def _audits(jobs: ImageJobs, reference: str, fitted: list[Job]) -> Iterator[Job]:
    (images,), (split,) = (fitted[0].parents_as(role) for role in ("images", "split"))
    networks = [job for job in fitted if job.stage == "identify"]
    probes = [job for job in networks if job.settings["recipe"].strategy == "probe"]
    require_other_identity_networks([images], probes)  # a classifier that trains is its own
    return label_audits(jobs.members(reference), split, labelled_for(images))


def _is_tested_in(
    config: Config, experiment: Identification, members: list[Member], condition: str
) -> bool:
    """Given embeddings have seen the images of one condition only."""
    for model in [member.model for member in members if is_given(member.model)]:
        own = config.given(model).condition
        if own not in experiment.grid.condition:
            raise AuricleError(
                f"{model} is of the condition '{own}', which its grid lacks. Add it there, or set "
                "these embeddings' `condition`."
            )
        if own != condition:
            return False
    return True


def _identify(
    jobs: ImageJobs,
    experiment: Identification,
    reference: str,
    condition: str,
    member: Member,
    seed: int,
) -> Job:
    dataset, part = split_reference(reference)
    subjects = jobs.config.datasets[dataset].selection(part)
    # The split is drawn on `raw`, so that all conditions share it.
    split = Job(
        "split",
        f"{reference}-seed{seed}",
        {"split": experiment.split, "subjects": subjects, "seed": seed},
        {"images": jobs.images(dataset, "raw")},
    )
    images = jobs.images(dataset, condition)
    parents: Parents = {"images": images, "split": split}
    if is_given(member.model):
        members = jobs.members(reference)
        parents |= {
            "embeddings": given_embeddings(jobs.config, member.model, members),
            "members": members,
        }
        return Job("classify", f"{images.name}-{member.model}-seed{seed}", parents=parents)
    recipe = jobs.config.recipes[member.recipe].on(dataset, member.model)
    parents |= jobs.model_sources(member.model, recipe.pretrained)
    return Job(
        "identify",
        f"{images.name}-{member.model}-{recipe.strategy}-seed{seed}",
        {"model": member.model, "recipe": recipe, "seed": seed},
        parents,
        revision=revision_of(member.model),
    )


def _rank(members: list[Job], breakdowns: list[str]) -> Job:
    members = sorted(members, key=lambda job: job.key)
    name = members[0].name if len(members) == 1 else f"committee-of-{len(members)}"
    images = members[0].parents["images"]
    return Job(
        "rank", name, {"breakdowns": sorted(breakdowns)}, {"members": members, "images": images}
    )
