"""The jobs of an identification experiment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from auricle.config.datasets import split_reference
from auricle.config.experiments import Member
from auricle.config.idle_settings import shown_settings
from auricle.config.model_names import is_given
from auricle.config.only import Only
from auricle.config.schema import Config
from auricle.config.studies import Identification
from auricle.errors import AuricleError
from auricle.plan.choices import choice, chosen, is_whole, rivals
from auricle.plan.images import ImageJobs
from auricle.plan.jobs import Job, Parents
from auricle.plan.leaks import (
    export_audit,
    exports_behind,
    label_audits,
    labelled_for,
    require_other_identity_networks,
)
from auricle.plan.results import ExperimentJobs, Result, SystemNetwork, joined, settings_of
from auricle.plan.sources import (
    given_embeddings,
    protocol_files,
    training_name,
    training_revision,
    training_sources,
)
from auricle.plan.typed_jobs import GradCamJob


def identification_jobs(jobs: ImageJobs, name: str, experiment: Identification) -> ExperimentJobs:
    """A result for each model or ensemble, dataset, condition and seed; Grad-CAM and timing."""
    planned, only = ExperimentJobs(), jobs.config.only
    for dataset, condition in product(experiment.datasets, experiment.grid.condition):
        grid = _Results(jobs, name, experiment, dataset, condition)
        for (model, members), seed in product(experiment.systems(), experiment.seeds):
            if not _is_tested_in(jobs.config, experiment, members, condition):
                continue
            fitted = [grid.fitted(member, seed) for member in members]
            if not (result := grid.result(model, members, seed, fitted)).is_among(only):
                continue
            if held_out := _held_out(fitted):
                planned.validations.append(replace(result, job=held_out))
            if not (experiment.choose and result.networks):
                planned.results.append(result)
        if experiment.choose:
            planned.results.extend(result for result in grid.chosen() if result.is_among(only))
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
    if timing and planned.results and Only(model=only.model).takes(model=timing.models):
        planned.extras.append(Job("timing", "models", {"timing": timing}))
    return planned


@dataclass(frozen=True)
class _Results:
    """Makes an experiment's results on one dataset in one condition."""

    jobs: ImageJobs
    name: str
    experiment: Identification
    dataset: str
    condition: str

    def fitted(self, member: Member, seed: int) -> Job:
        return _identify(self.jobs, self.experiment, self.dataset, self.condition, member, seed)

    def result(self, model: str, members: list[Member], seed: int, fitted: list[Job]) -> Result:
        # An ensemble fuses posteriors, which say nothing of other people.
        can_embed = len(members) == 1 and not is_given(members[0].model)
        return Result(
            experiment=self.name,
            study=self.experiment.study,
            train_dataset=self.dataset,
            train_condition=self.condition,
            dataset=self.dataset,
            condition=self.condition,
            model=model,
            recipe=joined(member.recipe for member in members),
            protocol=self.experiment.split.protocol,
            seed=seed,
            members=tuple(members),
            job=_rank(fitted, self.experiment.breakdowns),
            networks=(SystemNetwork(fitted[0], self.condition),) if can_embed else (),
            checks=tuple(_audits(self.jobs, self.dataset, fitted)),
            settings=settings_of(self.jobs.config, self.name, *members),
        )

    def chosen(self) -> Iterator[Result]:
        def validated(member: Member, seed: int) -> Job:
            return _rank([self.fitted(member, seed)], [], held_out=True)

        for members, seed in product(rivals(self.experiment), self.experiment.seeds):
            # Under a random split, one seed's validation images are another's test images.
            split = self.experiment.split
            seeds = self.experiment.seeds if split.by == "column" or split.file else [seed]
            if is_whole(self.jobs.config.only, members, seeds):
                made = choice(self.experiment, members, seeds, validated)
                fitted = [self.fitted(member, seed) for member in members]
                shared = {role: fitted[0].parents[role] for role in ("images", "split")}
                winner = [chosen(made, fitted, seed, **shared)]
                result = self.result(members[0].model, members[:1], seed, winner)
                yield replace(result, choice=made, candidates=tuple(members))


def _held_out(fitted: list[Job]) -> Job | None:
    """The job that scores these models on their held-out images, if they share those."""
    recipes = [job.settings.get("recipe") for job in fitted]
    fractions = {each and each.validate_every and each.validation_fraction for each in recipes}
    return _rank(fitted, [], held_out=True) if len(fractions) == 1 and all(fractions) else None


def _audits(jobs: ImageJobs, reference: str, fitted: list[Job]) -> Iterator[Job]:
    (images,), (split,) = (fitted[0].parents_as(role) for role in ("images", "split"))
    networks = [job for job in fitted if job.stage == "identify"]
    probes = [job for job in networks if job.settings["recipe"].strategy == "probe"]
    require_other_identity_networks([images], probes)  # a classifier that trains is its own
    tested = jobs.members(reference)
    yield from label_audits(tested, split, labelled_for(images))
    if models := exports_behind([*(t for job in fitted for t in job.trainings), *images.fits]):
        yield export_audit(tested, models, split=split)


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
    files = [*subjects.files, experiment.split.file]
    # The split is drawn on `raw`, so that all conditions share it.
    split = Job(
        "split",
        f"{reference}-seed{seed}",
        {"split": experiment.split, "subjects": subjects, "seed": seed},
        {"images": jobs.images(dataset, "raw"), **protocol_files(jobs.config, dataset, files)},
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
    recipe = jobs.config.recipe_of(member, dataset)
    if experiment.choose and not recipe.validate_every:  # a choice needs held-out images
        recipe = recipe.model_copy(update={"validate_every": recipe.epochs})
    parents |= training_sources(jobs.config, member.model, recipe)
    shown = shown_settings(jobs.config, member, experiment.study, bool(experiment.choose))
    return Job(
        "identify",
        training_name(images, member.model, recipe, shown, seed),
        {"model": member.model, "recipe": recipe.for_training(), "seed": seed},
        parents,
        revision=training_revision(member.model, recipe),
    )


def _rank(members: list[Job], breakdowns: list[str], held_out: bool = False) -> Job:
    members = sorted(members, key=lambda job: job.key)
    name = members[0].name if len(members) == 1 else f"committee-of-{len(members)}"
    images = members[0].parents["images"]
    settings: dict[str, object] = {"breakdowns": sorted(breakdowns)}
    settings |= {"held_out": True} if held_out else {}
    return Job(
        "rank",
        f"{name}-held_out" if held_out else name,
        settings,
        {"members": members, "images": images},
    )
