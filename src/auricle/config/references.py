"""Checks that each name in a config stands for something that the config defines."""

from collections.abc import Collection, Iterator

from pydantic import ValidationError

from auricle.config.base import unknown
from auricle.config.datasets import split_reference
from auricle.config.experiments import Identification
from auricle.config.model_names import hub_weights
from auricle.config.schema import Config, explain
from auricle.errors import AuricleError


def check_references(config: Config) -> None:
    if problems := dict.fromkeys(_problems(config)):
        raise AuricleError("The config is not valid:\n" + "\n".join(f"  {p}" for p in problems))


def _problems(config: Config) -> Iterator[str]:
    yield from _undefined("run", "experiment", config.run or [], config.experiments)
    yield from _undefined("skip_datasets", "dataset", config.skip_datasets, config.datasets)
    for name, recipe in config.recipes.items():
        place = f"recipes.{name}.per_dataset"
        yield from _undefined(place, "dataset", recipe.per_dataset, config.datasets)
        for dataset, values in recipe.per_dataset.items():
            try:
                recipe.on(dataset)
            except ValidationError as error:
                yield f"{place}.{dataset}:\n{explain(error, values)}"
    for name, experiment in config.experiments.items():
        yield from _experiment_problems(config, f"experiments.{name}", experiment)


def _experiment_problems(config: Config, place: str, experiment: Identification) -> Iterator[str]:
    yield from _dataset_problems(config, f"{place}.datasets", experiment.datasets)
    yield from _undefined(place, "condition", experiment.grid.condition, ["raw"])
    for name in set(experiment.committees) & set(experiment.grid.model):
        yield f"{place}.committees: '{name}' is a model's name; give the committee its own."
    try:
        members = [member for _, group in experiment.entrants() for member in group]
        members += map(experiment.member, experiment.gradcam)
        yield from _undefined(place, "recipe", [m.recipe for m in members], config.recipes)
        for member in members:
            recipe = config.recipes.get(member.recipe)
            if recipe and recipe.pretrained and member.model not in config.weights:
                hub_weights(member.model)
    except ValueError as error:
        yield f"{place}: {error}"


def _dataset_problems(config: Config, place: str, references: list[str]) -> Iterator[str]:
    for dataset, part in map(split_reference, references):
        yield from _undefined(place, "dataset", [dataset], config.datasets)
        if part and dataset in config.datasets:
            yield from _undefined(place, "part", [part], config.datasets[dataset].parts)


def _undefined(
    place: str, what: str, names: Collection[str], defined: Collection[str]
) -> Iterator[str]:
    return (f"{place}: {unknown(what, name, defined)}" for name in names if name not in defined)
