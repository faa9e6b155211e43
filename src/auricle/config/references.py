"""Checks that each name in a config stands for something that the config defines."""

from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter

from pydantic import ValidationError

from auricle.config.base import unknown
from auricle.config.datasets import split_reference
from auricle.config.experiments import Identification, Member, Preparation, Verification
from auricle.config.model_names import VGGS, hub_weights
from auricle.config.schema import Config, explain
from auricle.config.tools import BUILT_IN_TOOLS, Finding, FittedTool, Student
from auricle.errors import AuricleError

Problems = Iterator[str]
_UNFIT_STRATEGY = {"identification": "frozen", "verification": "probe"}


def check_references(config: Config) -> None:
    if problems := dict.fromkeys(_problems(config)):
        raise AuricleError("The config is not valid:\n" + "\n".join(f"  {p}" for p in problems))


def _problems(config: Config) -> Problems:
    yield from _undefined("run", "experiment", config.run or [], config.experiments)
    yield from _undefined("skip_datasets", "dataset", config.skip_datasets, config.datasets)
    yield from _recipes(config)
    yield from _tools_and_conditions(config)
    yield from _circles(config)
    for name, experiment in config.experiments.items():
        place = f"experiments.{name}"
        if isinstance(experiment, Preparation):
            yield from _undefined(place, "dataset", experiment.datasets, config.datasets)
            yield from _conditions(config, place, experiment.conditions)
            yield from _undefined(place, "tool", experiment.tools, config.tools | BUILT_IN_TOOLS)
        else:
            yield from _study(config, place, experiment)


def _recipes(config: Config) -> Problems:
    for name, recipe in config.recipes.items():
        place = f"recipes.{name}.per_dataset"
        yield from _undefined(place, "dataset", recipe.per_dataset, config.datasets)
        for dataset, values in recipe.per_dataset.items():
            try:
                recipe.on(dataset)
            except ValidationError as error:
                yield f"{place}.{dataset}:\n{explain(error, values)}"


def _tools_and_conditions(config: Config) -> Problems:
    for name, tool in config.tools.items():
        place = f"tools.{name}"
        if isinstance(tool, FittedTool):
            yield from _datasets(config, place, tool.fit_on)
            yield from _conditions(config, place, [tool.condition])
            yield from _weights(config, place, tool.model) if tool.pretrained else ()
        if isinstance(tool, Student):
            yield from _tool(config, place, tool.teacher, "masks", tool.condition)
    if "raw" in config.conditions:
        yield "conditions.raw: `raw` means the pictures as they came; choose another name."
    for name, step in config.conditions.items():
        yield from _conditions(config, f"conditions.{name}", [step.source])
        yield from _tool(config, f"conditions.{name}", step.tool, step.needs, step.source)


def _circles(config: Config) -> Problems:
    needs: TopologicalSorter[str] = TopologicalSorter()
    for name, step in config.conditions.items():
        needs.add(f"conditions.{name}", f"conditions.{step.source}", f"tools.{step.tool}")
    for name, tool in config.tools.items():
        if isinstance(tool, FittedTool):
            needs.add(f"tools.{name}", f"conditions.{tool.condition}")
        if isinstance(tool, Student):
            needs.add(f"tools.{name}", f"tools.{tool.teacher}")
    try:
        needs.prepare()
    except CycleError as error:
        yield f"{' → '.join(error.args[1])}: these rest on each other; start one from `raw`."


def _study(config: Config, place: str, experiment: Identification | Verification) -> Problems:
    grid = experiment.grid
    yield from _conditions(config, place, grid.condition)
    members = [Member(model=m, recipe=r) for m in grid.model for r in grid.recipe]
    if isinstance(experiment, Identification):
        yield from _datasets(config, place, experiment.datasets)
        members += [member for _, group in experiment.entrants() for member in group]
        members += map(experiment.member, experiment.gradcam)
    else:
        held_out = [*experiment.test, *filter(None, [experiment.validation])]
        yield from _datasets(config, place, [experiment.train, *held_out])
        yield from _conditions(config, place, experiment.test_conditions or [])
        if experiment.sides:
            yield from _tool(config, place, experiment.sides, "sides", "raw")
    yield from _undefined(place, "recipe", [m.recipe for m in members], config.recipes)
    for member in members:
        if recipe := config.recipes.get(member.recipe):
            yield from _weights(config, place, member.model) if recipe.pretrained else ()
            skips_head = recipe.strategy == "frozen" or (
                recipe.strategy == "feature_extraction" and recipe.projection
            )
            if member.model in VGGS and skips_head:
                yield (
                    f"{place}: recipe '{member.recipe}' would leave {member.model}'s linear layers "
                    "random. Use `feature_extraction` without a `projection`, or `fine_tuning`."
                )
            if recipe.strategy == _UNFIT_STRATEGY[experiment.study]:
                yield (
                    f"{place}: recipe '{member.recipe}' has `strategy: {recipe.strategy}`. A "
                    "frozen backbone is `probe` in identification, and `frozen` in verification."
                )


def _tool(config: Config, place: str, name: str, needed: Finding, condition: str) -> Problems:
    tools = BUILT_IN_TOOLS | config.tools
    yield from _undefined(place, "tool", [name], tools)
    if name in tools and tools[name].finds != needed:
        yield f"{place}: '{name}' finds {tools[name].finds}; name a tool that finds {needed}."
    if name in tools and tools[name].kind.startswith("given") and condition != "raw":
        yield f"{place}: '{name}' describes `raw` pictures, not '{condition}'; start from `raw`."


def _weights(config: Config, place: str, model: str) -> Problems:
    try:
        config.weights.get(model) or hub_weights(model)
    except ValueError as error:
        yield f"{place}: {error}"


def _datasets(config: Config, place: str, references: list[str]) -> Problems:
    for dataset, part in map(split_reference, references):
        yield from _undefined(place, "dataset", [dataset], config.datasets)
        if part and dataset in config.datasets:
            yield from _undefined(place, "part", [part], config.datasets[dataset].parts)


def _conditions(config: Config, place: str, names: list[str]) -> Problems:
    return _undefined(place, "condition", names, ["raw", *config.conditions])


def _undefined(place: str, what: str, names: Collection[str], known: Collection[str]) -> Problems:
    return (f"{place}: {unknown(what, name, known)}" for name in names if name not in known)
