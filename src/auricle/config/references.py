"""Checks that each name in a config stands for something that the config defines."""

from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Any

from pydantic import ValidationError

from auricle.config.accessory_tools import DetectAndSegment, EarDiffusion, FastMasker, Identity
from auricle.config.base import merged, unknown
from auricle.config.conditions import GivenImages, Occlude, OwnStep, Restore
from auricle.config.datasets import split_reference
from auricle.config.experiments import (
    GIVEN_RECIPE,
    Identification,
    Member,
    Occlusion,
    Preparation,
    Verification,
)
from auricle.config.model_names import (
    GIVEN_PREFIX,
    PAPER_VITS,
    VGGS,
    hub_weights,
    is_given,
    is_own,
    parse_vit,
)
from auricle.config.schema import BUILT_IN_TOOLS, Config, GivenTool, explain
from auricle.config.tools import Fitted, FittedTool, Need
from auricle.errors import AuricleError
from auricle.plan.occlusion import CLEAN, OCCLUDED

Problems = Iterator[str]
_RAW_ONLY = ("given_masks", "given_boxes", "given_accessory_boxes")
_UNFIT_STRATEGY = {"identification": "frozen", "verification": "probe"}


def check_references(config: Config) -> None:
    if problems := dict.fromkeys(_problems(config)):
        raise AuricleError("The config is not valid:\n" + "\n".join(f"  {p}" for p in problems))


def _problems(config: Config) -> Problems:
    yield from _undefined("run", "experiment", config.run or [], config.experiments)
    yield from _undefined("skip_datasets", "dataset", config.skip_datasets, config.datasets)
    yield from _only(config)
    yield from _recipes(config)
    yield from _recipes_by_model(config)
    yield from _tools_and_conditions(config)
    yield from _circles(config)
    yield from _unused_weights(config)
    for name, experiment in config.experiments.items():
        place = f"experiments.{name}"
        if isinstance(experiment, Preparation):
            yield from _preparation(config, place, experiment)
        elif isinstance(experiment, Occlusion):
            yield from _occlusion(config, place, experiment)
        else:
            yield from _study(config, place, experiment)


def _only(config: Config) -> Problems:
    """A mistyped value among right ones would leave its cells out in silence."""
    studies = [
        s for s in config.experiments.values() if isinstance(s, Identification | Verification)
    ]
    known = {
        "model": [member.model for member in _all_members(config)]
        + [name for study in studies for name in study.committees],
        "recipe": [*config.recipes, GIVEN_RECIPE],
        "condition": ["raw", CLEAN, OCCLUDED, *config.conditions],
        "dataset": [*config.datasets]
        + [f"{name}:{part}" for name, each in config.datasets.items() for part in each.parts],
        "seed": [str(seed) for study in studies for seed in study.seeds],
    }
    for key, values in config.only.changed().items():
        if not (key == "seed" and config.trial):  # which keeps only one of its seeds
            yield from _undefined("only", key, [*map(str, values)], set(known[key]))


def _recipes(config: Config) -> Problems:
    if GIVEN_RECIPE in config.recipes:
        yield f"recipes.{GIVEN_RECIPE}: given embeddings have this name; choose another."
    for name, given in config.embeddings.items():
        yield from _undefined(f"embeddings.{name}", "dataset", given.folders, config.datasets)
        yield from _conditions(config, f"embeddings.{name}", [given.condition])
    for name, recipe in config.recipes.items():
        place = f"recipes.{name}.per_dataset"
        yield from _undefined(place, "dataset", recipe.per_dataset, config.datasets)
        for dataset, values in recipe.per_dataset.items():
            try:
                recipe.on(dataset)
            except ValidationError as error:
                yield f"{place}.{dataset}:\n{explain(error, values)}"


def _recipes_by_model(config: Config) -> Problems:
    members = [member for member in _all_members(config) if member.recipe in config.recipes]
    for name, recipe in config.recipes.items():
        models = sorted({member.model for member in members if member.recipe == name})
        for pattern in recipe.per_model:
            if models and not any(fnmatchcase(model, pattern) for model in _known_models(config)):
                yield f"recipes.{name}.per_model: {unknown('model', pattern, models)}"
        for model, dataset in product(models, ["", *recipe.per_dataset]):
            try:
                is_masked = recipe.on(dataset, model).token_masking
            except ValidationError as error:
                if recipe.per_model:
                    given = reduce(merged, recipe.per_model.values())
                    yield f"recipes.{name}.per_model:\n{explain(error, given)}"
                continue
            if is_masked and not parse_vit(model):
                yield (
                    f"recipes.{name}: `token_masking` is for the papers' ViTs, and {model} is "
                    "none. Set it under `per_model`, as in {vit_*: {token_masking: 0.1}}."
                )


def _known_models(config: Config) -> list[str]:
    """With the papers' models, so that a shorter grid leaves a recipe valid."""
    return [*VGGS, *PAPER_VITS, *(member.model for member in _all_members(config))]


def _tools_and_conditions(config: Config) -> Problems:
    for name, tool in config.tools.items():
        place = f"tools.{name}"
        condition = tool.condition if isinstance(tool, Fitted) else "raw"
        if isinstance(tool, Fitted):
            yield from _datasets(config, place, tool.fit_on)
            yield from _conditions(config, place, [condition])
        if isinstance(tool, FittedTool | FastMasker) and tool.pretrained:
            yield from _weights(config, place, tool.model)
        if isinstance(tool, EarDiffusion) and (loss := tool.identity):
            member = Member(model=loss.model, recipe=loss.recipe)
            yield from _members(config, f"{place}.identity", [member], "verification")
            if loss.recipe in config.recipes and config.recipes[loss.recipe].fit != "stretch":
                yield f"{place}.identity: the inpainter stretches; give its recipe `fit: stretch`."
        for used, need in tool.uses.items():
            yield from _tool(config, place, used, need, condition)
    if "raw" in config.conditions:
        yield "conditions.raw: `raw` means the images as they came; choose another name."
    for name, step in config.conditions.items():
        yield from _conditions(config, f"conditions.{name}", [step.source])
        if isinstance(step, GivenImages):
            yield from _undefined(f"conditions.{name}", "dataset", step.folders, config.datasets)
        for used, need in step.uses.items():
            yield from _tool(config, f"conditions.{name}", used, need, step.source)


def _circles(config: Config) -> Problems:
    needs: TopologicalSorter[str] = TopologicalSorter()
    for name, step in config.conditions.items():
        needs.add(f"conditions.{name}", f"conditions.{step.source}")
        needs.add(f"conditions.{name}", *(f"tools.{used}" for used in step.uses))
    for name, tool in config.tools.items():
        needs.add(f"tools.{name}", *(f"tools.{used}" for used in tool.uses))
        if isinstance(tool, Fitted):
            needs.add(f"tools.{name}", f"conditions.{tool.condition}")
    try:
        needs.prepare()
    except CycleError as error:
        yield f"{' → '.join(error.args[1])}: these rest on each other; start one from `raw`."


def _preparation(config: Config, place: str, experiment: Preparation) -> Problems:
    yield from _undefined(place, "dataset", experiment.datasets, config.datasets)
    yield from _conditions(config, place, experiment.conditions)
    tools = BUILT_IN_TOOLS | config.tools
    annotating = [name for name, tool in tools.items() if tool.finds != "fillings"]
    yield from _undefined(place, "tool", experiment.tools, annotating)
    if experiment.truth:
        given = [name for name, tool in tools.items() if tool.kind == "given_accessory_masks"]
        yield from _undefined(place, "`given_accessory_masks` tool", [experiment.truth], given)


def _occlusion(config: Config, place: str, experiment: Occlusion) -> Problems:
    def named(entries: Mapping[str, object], kind: Any) -> list[str]:
        return [name for name, entry in entries.items() if isinstance(entry, kind)]

    scoring = named(config.experiments, Verification)
    occluding, restoring = (
        named(config.conditions, Occlude),
        named(config.conditions, Restore | OwnStep),
    )
    yield from _undefined(place, "verification experiment", [experiment.models_of], scoring)
    member = config.experiments.get(experiment.models_of)
    if isinstance(member, Verification) and not member.grid.networks:
        yield f"{place}: given embeddings can't score new images; add a network to that grid."
    yield from _datasets(config, place, experiment.test)
    yield from _undefined(place, "occluding condition", [experiment.occluded], occluding)
    yield from _undefined(place, "restoring condition", experiment.restored, restoring)
    if experiment.occluded in occluding:
        source = config.conditions[experiment.occluded].source
        yield from _tool(config, place, experiment.bare_by, "accessories", source)
    for name in set(experiment.restored) & set(restoring):
        for tool in map(config.tools.get, config.conditions[name].annotators):
            if isinstance(tool, GivenTool):
                yield (
                    f"{place}: '{name}' takes given masks, which don't show the drawn accessories. "
                    "Give it a tool that predicts them; the true ones are tried anyway."
                )
    for name in set(experiment.restored) & {CLEAN, OCCLUDED}:
        yield f"{place}: the benchmark has a row '{name}' of its own; rename that condition."


def _study(config: Config, place: str, experiment: Identification | Verification) -> Problems:
    grid = experiment.grid
    yield from _conditions(config, place, grid.condition)
    if isinstance(experiment, Identification):
        yield from _datasets(config, place, experiment.datasets)
    else:
        held_out = [*experiment.test, *filter(None, [experiment.validation])]
        yield from _datasets(config, place, [experiment.train, *held_out])
        yield from _conditions(config, place, experiment.test_conditions or [])
        members = [
            each for name in experiment.committees for each in experiment.ensemble_members(name)
        ]
        yield from _conditions(
            config, place, [each.condition for each in members if each.condition]
        )
        if experiment.sides:
            yield from _tool(config, place, experiment.sides, "sides", "raw")
    yield from _members(config, place, _members_of(experiment), experiment.study)


def _members_of(experiment: Identification | Verification) -> list[Member]:
    if isinstance(experiment, Identification):
        named = [member for _, group in experiment.systems() for member in group]
        return [*experiment.grid.members, *named, *map(experiment.member, experiment.gradcam)]
    members = (each for name in experiment.committees for each in experiment.ensemble_members(name))
    return [*experiment.grid.members, *members]


def _all_members(config: Config) -> list[Member | Identity]:
    tools, studies = config.tools.values(), config.experiments.values()
    return [
        *(
            m
            for s in studies
            if isinstance(s, Identification | Verification)
            for m in _members_of(s)
        ),
        *(tool.identity for tool in tools if isinstance(tool, EarDiffusion) and tool.identity),
    ]


def _unused_weights(config: Config) -> Problems:
    tools, members = config.tools.values(), _all_members(config)
    from_scratch = {name for name, recipe in config.recipes.items() if not recipe.pretrained}
    used = {member.model for member in members if member.recipe not in from_scratch}
    used |= {t.model for t in tools if isinstance(t, FittedTool | FastMasker) and t.pretrained}
    for model in config.weights.keys() - used:
        yield (
            f"weights.{model}: nothing starts from them. Spell the model as its grid does, and "
            "give its recipe a `strategy` other than `scratch`."
        )


def _members(config: Config, place: str, members: list[Member], study: str) -> Problems:
    given = [GIVEN_PREFIX + name for name in config.embeddings]
    yield from _undefined(place, "model", [m.model for m in members if is_given(m.model)], given)
    members = [member for member in members if not is_given(member.model)]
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
            changes = [*recipe.per_dataset.values(), *recipe.per_model.values()]
            refines = recipe.refine or any("refine" in values for values in changes)
            if refines and study == "identification":
                yield f"{place}: recipe '{member.recipe}' has `refine`, which is for verification."
            if recipe.strategy == _UNFIT_STRATEGY[study]:
                yield (
                    f"{place}: recipe '{member.recipe}' has `strategy: {recipe.strategy}`. A "
                    "frozen backbone is `probe` in identification, and `frozen` in verification."
                )


def _tool(config: Config, place: str, name: str, needed: Need, condition: str) -> Problems:
    tools = BUILT_IN_TOOLS | config.tools
    yield from _undefined(place, "tool", [name], tools)
    if (tool := tools.get(name)) is None:
        return
    if not tool.meets(needed):
        yield f"{place}: '{name}' finds {tool.finds}; name a tool that finds {needed}."
    detectors = tool.detectors if isinstance(tool, DetectAndSegment) else []
    for each in [name, *detectors] if condition != "raw" else []:
        if each in tools and tools[each].kind in _RAW_ONLY:
            yield f"{place}: '{each}' is of `raw` images, not '{condition}'; start from `raw`."


def _weights(config: Config, place: str, model: str) -> Problems:
    try:
        config.weights.get(model) or is_own(model) or hub_weights(model)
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
