"""Checks that each name in a config stands for something that the config defines."""

from collections.abc import Collection, Iterable, Iterator, Sized
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from itertools import chain, islice, product
from math import prod

from pydantic import ValidationError

from auricle.config.base import MOST_PROBLEMS, merged, unknown
from auricle.config.conditions import GivenImages, Restore, Step
from auricle.config.datasets import split_reference
from auricle.config.experiments import CLEAN, GIVEN_RECIPE, OCCLUDED, Member
from auricle.config.kinds import Need
from auricle.config.metrics import STUDY_METRICS
from auricle.config.model_names import (
    DESCRIPTORS,
    GIVEN_PREFIX,
    PAPER_VITS,
    VGGS,
    hub_weights,
    is_given,
    is_own,
    parse_vit,
    refused_option,
)
from auricle.config.recipes import Recipe
from auricle.config.schema import Config, explain
from auricle.config.studies import Study
from auricle.config.sweeps import settings_text
from auricle.config.tools import Fitted, GivenTool, ToolSettings
from auricle.errors import AuricleError

Problems = Iterator[str]
MAX_DEFINITIONS = 1000  # of datasets, of tools, of recipes, and so on
MAX_CHAIN = 32  # conditions and tools that rest on each other
MAX_RESULTS = 100_000  # of one experiment
MAX_SHARDS = 10_000
_UNFIT_STRATEGY = {"identification": "frozen", "verification": "probe"}
_ONLY_FOR = {"identification": ["label_smoothing"], "verification": ["refine", "loss", "teacher"]}


def check_references(config: Config) -> None:
    """Raise one error that lists every name which stands for nothing, or for the wrong thing."""
    refuse(list(_past_limits(config)) or _problems(config))


def refuse(found: Iterable[str]) -> None:
    """Raise one error that lists these problems, if there are any."""
    if problems := list(dict.fromkeys(islice(found, 50 * MOST_PROBLEMS)))[:MOST_PROBLEMS]:
        raise AuricleError("The config is not valid:\n" + "\n".join(f"  {p}" for p in problems))


@dataclass(frozen=True)
class Names:
    """Looks names up in a config. Each method yields a message for each name that is wrong."""

    config: Config

    def among(self, what: str, names: Iterable[str], known: Collection[str]) -> Problems:
        return (unknown(what, name, known) for name in names if name not in known)

    def conditions(self, names: Iterable[str]) -> Problems:
        return self.among("condition", names, ["raw", *self.config.conditions])

    def datasets(self, references: Iterable[str]) -> Problems:
        for dataset, part in map(split_reference, references):
            yield from self.among("dataset", [dataset], self.config.datasets)
            if part and dataset in self.config.datasets:
                yield from self.among("part", [part], self.config.datasets[dataset].parts)

    def tool(self, name: str, needed: Need, condition: str) -> Problems:
        tools = self.config.all_tools
        yield from self.among("tool", [name], tools)
        if (tool := tools.get(name)) is None:
            return
        if not tool.meets(needed):
            yield f"'{name}' finds {tool.finds}; name a tool that finds {needed}."
        for each in [name, *tool.annotators] if condition != "raw" else []:
            if isinstance(given := tools.get(each), GivenTool) and not given.follows_steps:
                yield f"'{each}' is of `raw` images, not '{condition}'; start from `raw`."

    def weights(self, model: str) -> Problems:
        try:
            self.config.weights.get(model) or is_own(model) or hub_weights(model)
        except ValueError as error:
            yield str(error)

    def members(self, members: list[Member], study: str, can_validate: bool = True) -> Problems:
        given = [GIVEN_PREFIX + name for name in self.config.embeddings]
        yield from self.among("model", [m.model for m in members if is_given(m.model)], given)
        for member in (member for member in members if not is_given(member.model)):
            yield from self.among("recipe", [member.recipe], self.config.recipes)
            if (recipe := self.config.recipes.get(member.recipe)) is None:
                continue
            try:
                datasets = ["", *recipe.per_dataset]
                applied = [self.config.recipe_of(member, dataset) for dataset in datasets]
            except ValidationError as error:
                if member.settings:  # the recipe's own mistakes are named elsewhere
                    yield f"{settings_text(member.settings)}:\n{explain(error, {})}".replace(
                        "top level: ", ""
                    )
                continue
            recipe = applied[0]
            for each in applied:
                if "loss" in member.settings:  # the options are for another loss of the sweep
                    each = each.model_copy(update={"loss_options": {}})
                yield from filter(None, [refused_option(member.model, each.model_options)])
                unfit = _unfit_settings(each, study, can_validate)
                yield from (f"recipe '{member.recipe}' {problem}" for problem in unfit)
            if member.model not in DESCRIPTORS:
                yield from self.weights(member.model) if recipe.pretrained else ()
            elif recipe.strategy not in ("frozen", "probe"):
                yield f"{member.model} has nothing to train; give it a `frozen` or `probe` recipe."
            skips_head = recipe.strategy == "frozen" or (
                recipe.strategy == "feature_extraction" and recipe.projection
            )
            if member.model in VGGS and skips_head and not recipe.start_from:
                yield (
                    f"recipe '{member.recipe}' would leave {member.model}'s linear layers random. "
                    "Use `feature_extraction` without a `projection`, or `fine_tuning`."
                )
            if recipe.strategy == _UNFIT_STRATEGY.get(study):
                yield (
                    f"recipe '{member.recipe}' has `strategy: {recipe.strategy}`. A frozen "
                    "backbone is `probe` in identification, and `frozen` in verification."
                )


def _unfit_settings(recipe: Recipe, study: str, can_validate: bool) -> Problems:
    other = "verification" if study == "identification" else "identification"
    for key in _ONLY_FOR[other]:
        if getattr(recipe, key) != Recipe.model_fields[key].default:
            yield f"has `{key}`, which is for {other}."
    if recipe.validate_every and not can_validate:
        yield "has `validate_every`, which needs an experiment with a `validation` set."
    if (metric := recipe.validation_metric) and metric not in STUDY_METRICS[study]:
        yield f"has, for {study}, an {unknown('validation_metric', metric, STUDY_METRICS[study])}"
    if recipe.teacher and not recipe.trains:
        yield f"has a `teacher`, but `strategy: {recipe.strategy}` learns nothing from it."
    if recipe.loss_options and ":" not in recipe.loss:
        yield f"has `loss_options`, but {recipe.loss} takes its settings under `{recipe.loss}`."


def _past_limits(config: Config) -> Problems:
    """A few lines can ask for more jobs than could ever be planned."""
    for key in ("datasets", "embeddings", "tools", "conditions", "recipes", "experiments"):
        if len(getattr(config, key)) > MAX_DEFINITIONS:
            yield f"{key}: a config can have at most {MAX_DEFINITIONS:,}; divide it into several."
    for name, dataset in config.datasets.items():
        if dataset.shards > MAX_SHARDS:
            yield f"datasets.{name}.shards: the limit is {MAX_SHARDS:,}; give fewer."
    for name, study in config.experiments.items():
        if isinstance(study, Study):
            grid = study.grid
            factors: list[Sized | None] = [grid.model, grid.recipe, grid.condition, study.seeds]
            factors += grid.sweep.values()
            factors += [getattr(study, key, []) for key in ("datasets", "test", "test_conditions")]
            if (results := prod(len(each) for each in factors if each)) > MAX_RESULTS:
                yield (
                    f"experiments.{name}: it has {results:,} combinations, and the limit is "
                    f"{MAX_RESULTS:,}; shorten its lists."
                )


def _problems(config: Config) -> Problems:
    names = Names(config)
    places = {
        "run": names.among("experiment", config.run or [], config.experiments),
        "skip_datasets": names.among("dataset", config.skip_datasets, config.datasets),
        "only": _only(names),
        "titles": names.among("name", config.titles, _titled(config)),
        **{f"tools.{name}": _tool(names, tool) for name, tool in config.tools.items()},
        **{f"conditions.{name}": _step(names, step) for name, step in config.conditions.items()},
        **{
            f"experiments.{name}": each.problems(names) for name, each in config.experiments.items()
        },
    }
    for name, given in config.embeddings.items():
        datasets = names.among("dataset", given.folders, config.datasets)
        places[f"embeddings.{name}"] = chain(datasets, names.conditions([given.condition]))
    for place, problems in places.items():
        yield from (f"{place}: {problem}" for problem in problems)
    if "raw" in config.conditions:
        yield "conditions.raw: `raw` means the images as they came; choose another name."
    for check in (_recipes, _recipes_by_model, _circles, _unused_weights):
        yield from check(config)


def _titled(config: Config) -> list[str]:
    """The names that `titles` may give a title."""
    known = [config.name, "raw", *config.datasets, *config.conditions, *config.recipes]
    known += [f"{name}:{part}" for name, each in config.datasets.items() for part in each.parts]
    for name, each in config.experiments.items() if config.titles else ():
        known += [name, *getattr(each, "committees", ())]
        known += each.grid.model if isinstance(each, Study) else []
        with suppress(ValueError):  # an unclear member is reported with its experiment
            known += [member.model for member in each.members]
    return known


def _only(names: Names) -> Problems:
    """A mistyped value among right ones would leave its cells out in silence."""
    config = names.config
    studies = [each for each in config.experiments.values() if isinstance(each, Study)]
    known = {
        "model": [member.model for member in _all_members(config)]
        + [name for study in studies for name in getattr(study, "committees", [])],
        "recipe": [*config.recipes, GIVEN_RECIPE],
        "condition": ["raw", CLEAN, OCCLUDED, *config.conditions],
        "dataset": [*config.datasets]
        + [f"{name}:{part}" for name, each in config.datasets.items() for part in each.parts],
        "seed": [str(seed) for study in studies for seed in study.seeds],
    }
    for key, values in config.only.changed().items():
        if not (key == "seed" and config.trial):  # which keeps only one of its seeds
            yield from names.among(key, map(str, values), set(known[key]))


def _tool(names: Names, tool: ToolSettings) -> Problems:
    condition = "raw"
    if isinstance(tool, Fitted):
        condition = tool.condition
        yield from names.datasets(tool.fit_on)
        yield from names.conditions([condition])
        for member, *_ in filter(None, [tool.fit_needs.identity]):
            yield from names.members([member], "verification", can_validate=False)
            if (recipe := names.config.recipes.get(member.recipe)) and recipe.fit != "stretch":
                yield "the inpainter stretches; give its `identity` a recipe with `fit: stretch`."
    if tool.network and tool.network[1]:
        yield from names.weights(tool.network[0])
    for used, need in tool.uses.items():
        yield from names.tool(used, need, condition)


def _step(names: Names, step: Step) -> Problems:
    yield from names.conditions([step.source])
    if isinstance(step, GivenImages):
        yield from names.among("dataset", step.folders, names.config.datasets)
    for used, need in step.uses.items():
        yield from names.tool(used, need, step.source)
    is_guarded = isinstance(step, Restore) and step.guard
    if is_guarded and any(isinstance(names.config.tools.get(t), GivenTool) for t in step.uses):
        yield "`guard` is for predicted masks, and these are given; take it out."


def _recipes(config: Config) -> Problems:
    if GIVEN_RECIPE in config.recipes:
        yield f"recipes.{GIVEN_RECIPE}: given embeddings have this name; choose another."
    for name, recipe in config.recipes.items():
        place = f"recipes.{name}.per_dataset"
        for dataset, values in recipe.per_dataset.items():
            if dataset not in config.datasets:
                yield f"{place}: {unknown('dataset', dataset, config.datasets)}"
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
        return
    for _ in range(MAX_CHAIN + 1):  # `raw` is the first
        needs.done(*needs.get_ready())
    for name in needs.get_ready()[:1]:
        yield f"{name}: it ends a chain of more than {MAX_CHAIN} conditions and tools; shorten it."


def _all_members(config: Config) -> list[Member]:
    fitted = [tool.fit_needs for tool in config.tools.values() if isinstance(tool, Fitted)]
    scored = [member for each in config.experiments.values() for member in each.members]
    return scored + [needs.identity[0] for needs in fitted if needs.identity]


def _unused_weights(config: Config) -> Problems:
    from_scratch = {name for name, recipe in config.recipes.items() if not recipe.pretrained}
    members = _all_members(config)
    used = {
        m.model
        for m in members
        if m.recipe not in from_scratch or {"strategy", "start_from"} & {*m.settings}
    }
    networks = filter(None, (tool.network for tool in config.tools.values()))
    used |= {model for model, pretrained in networks if pretrained}
    for model in config.weights.keys() - used:
        yield (
            f"weights.{model}: nothing starts from them. Spell the model as its grid does, and "
            "give its recipe a `strategy` other than `scratch`."
        )
