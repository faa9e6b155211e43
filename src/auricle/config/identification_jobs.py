"""The jobs of an identification experiment."""

from dataclasses import dataclass
from itertools import product

from auricle.config.data_jobs import model_weights, raw_images
from auricle.config.datasets import split_reference
from auricle.config.experiments import Identification, Member
from auricle.config.jobs import Job
from auricle.config.schema import Config


@dataclass(frozen=True)
class Cell:
    """One result: a model or committee on one dataset under one condition and seed."""

    experiment: str
    study: str
    train_dataset: str
    train_condition: str
    dataset: str
    condition: str
    model: str
    recipe: str
    protocol: str
    seed: int
    members: tuple[Member, ...]
    job: Job


def identification_cells(config: Config, name: str) -> list[Cell]:
    experiment = config.experiments[name]
    cells = []
    for dataset, condition, (model, members), seed in product(
        experiment.datasets, experiment.grid.condition, experiment.entrants(), experiment.seeds
    ):
        fitted = [_identify(config, experiment, dataset, condition, m, seed) for m in members]
        models = "+".join(sorted(member.model for member in members))
        cells.append(
            Cell(
                experiment=name,
                study=experiment.study,
                train_dataset=dataset,
                train_condition=condition,
                dataset=dataset,
                condition=condition,
                model=model,
                recipe="+".join(dict.fromkeys(member.recipe for member in members)),
                protocol=experiment.split.protocol,
                seed=seed,
                members=tuple(members),
                job=Job(
                    "rank",
                    f"{dataset}-{models}-seed{seed}",
                    parents={"members": sorted(fitted, key=lambda job: job.key)},
                ),
            )
        )
    return cells


def gradcam_jobs(config: Config, name: str) -> list[Job]:
    experiment = config.experiments[name]
    jobs = []
    for dataset, condition, member in product(
        experiment.datasets, experiment.grid.condition, map(experiment.member, experiment.gradcam)
    ):
        fitted = _identify(config, experiment, dataset, condition, member, experiment.seeds[0])
        jobs.append(
            Job(
                "gradcam",
                fitted.name,
                parents={"fitted": fitted, "images": fitted.parents["images"]},
                context={"dataset": dataset, "condition": condition, "member": member},
            )
        )
    return jobs


def timing_jobs(config: Config, name: str) -> list[Job]:
    timing = config.experiments[name].timing
    return [Job("timing", "models", {"timing": timing})] if timing else []


def _identify(
    config: Config,
    experiment: Identification,
    reference: str,
    condition: str,
    member: Member,
    seed: int,
) -> Job:
    dataset, part = split_reference(reference)
    recipe = config.recipes[member.recipe].on(dataset)
    # The split is drawn on `raw`, so that all conditions share it.
    raw = raw_images(config, dataset)
    subjects = config.datasets[dataset].selection(part)
    split = Job(
        "split",
        f"{reference}-seed{seed}",
        {"split": experiment.split, "subjects": subjects, "seed": seed},
        {"images": raw},
    )
    images = raw
    parents = {"images": images, "split": split}
    if recipe.pretrained:
        parents["weights"] = model_weights(config, member.model)
    return Job(
        "identify",
        f"{images.name}-{member.model}-{recipe.strategy}-seed{seed}",
        {"model": member.model, "recipe": recipe, "seed": seed},
        parents,
    )
