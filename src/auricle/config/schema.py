"""The whole config: its top level, and reading it with errors that a user can act on."""

import os
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator
from pydantic_core import ErrorDetails

from auricle.config import accessory_tools  # noqa: F401, as defining a kind registers it
from auricle.config.base import MOST_PROBLEMS, Name, Settings, Several, unknown
from auricle.config.conditions import Restore, Step
from auricle.config.datasets import Dataset
from auricle.config.experiments import GIVEN_RECIPE, GivenEmbeddings, Member
from auricle.config.model_names import GIVEN_PREFIX, ModelName, model_title
from auricle.config.only import Only
from auricle.config.recipes import Recipe
from auricle.config.steps import Condition
from auricle.config.studies import Experiment
from auricle.config.tools import GivenTool, Sam2, ToolSettings
from auricle.config.yaml_files import read_yaml
from auricle.errors import AuricleError

_Settings = TypeVar("_Settings", bound=Settings)

Device = Literal["auto", "cuda", "cpu"]
if TYPE_CHECKING:
    Tool = ToolSettings
else:
    Tool = Annotated[ToolSettings.union(), Field(discriminator="kind")]

_BRIEFLY = reprlib.Repr()
_BRIEFLY.maxlevel, _BRIEFLY.maxstring, _BRIEFLY.maxother = 2, 80, 80

TRIAL: dict[str, Any] = {"epochs": 1, "warmup_epochs": 0, "drop_last": False}  # in every recipe
BUILT_IN_TOOLS: dict[str, ToolSettings] = {"sam2": Sam2(kind="sam2")}


class Config(Settings):
    """What to run, where, and on what."""

    version: Literal[1]
    """The config format."""
    name: Name
    """Results go to `results/<name>/`."""
    run: Annotated[Several[Name], Field(min_length=1)] | None = None
    """The experiments to run; all by default."""
    skip_datasets: Several[Name] = Field(default=[])
    """Leave out the cells that need these datasets."""
    only: Only = Only()
    """Run only some cells of these experiments, as in `{model: vgg11, seed: [0, 1]}`."""
    data_dir: Path = Path("data")
    """Where datasets lie, or are downloaded to."""
    device: Device = "auto"
    """`auto` takes a GPU where there is one and says which; `cuda` fails without one."""
    threads: PositiveInt | None = None
    """The most threads for one network's job; by default 8, your `OMP_NUM_THREADS`, a GPU's share
    of the cores, or a cluster's `max_threads`. Many small jobs finish sooner side by side, with
    1."""
    gpus_per_training: Annotated[int, Field(ge=1, le=64)] = 1
    """Share a training's accumulated batches among up to this many GPUs of one machine. It takes
    the greatest common divisor of this and its `accumulate`. On a CPU, that many processes run."""
    trainings_per_gpu: Annotated[int, Field(ge=1, le=64)] = 1
    """On one machine: how many recognisers may train on a GPU at once, if their memory fits."""
    trial: bool = False
    """Shorten every job, to try a setup: four images a subject, one epoch and one seed. Results
    go to `results/<name>-trial/`."""
    checkpoint_minutes: PositiveFloat = 5.0
    """How much training a killed job may lose."""
    datasets: dict[Name, Dataset]
    """Datasets by id."""
    weights: dict[ModelName, str] = Field(default={})
    """By model name, other pretrained weights: a Hugging Face repository as `hub:<id>` or
    `hub:<id>@<revision>`, a file's address, or a local file or folder. Any weights' address may end
    in `#sha256=<checksum>`, to be checked."""
    embeddings: dict[Name, GivenEmbeddings] = Field(default={})
    """Embeddings that were computed elsewhere, by name. A grid takes one as `given:<name>`."""
    tools: dict[Name, Tool] = Field(default={})
    """Tools by name."""
    conditions: dict[Name, Condition] = Field(default={})
    """Conditions by name. `raw` always exists."""
    recipes: dict[Name, Recipe] = Field(default={})
    """Recipes by name."""
    experiments: Annotated[dict[Name, Experiment], Field(min_length=1)]
    """Experiments by name."""
    titles: dict[str, Annotated[str, Field(min_length=1, max_length=200)]] = Field(default={})
    """What tables and figures call a model, ensemble, recipe, dataset, condition, experiment or the
    run itself, as in `{"timm:resnet18.a1_in1k": ResNet-18}`. Long CSV files keep the names."""
    embed_pictures: bool = False
    """Put the sheets of real people's images into report.html. By default the page only links to
    them, so that a copy of it shows nobody."""

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name.lower() in ("store", "logs", "readme.md"):
            raise ValueError(f"results/{name} is taken by the workflow; choose another name.")
        return name

    @property
    def all_tools(self) -> dict[str, ToolSettings]:
        """The config's own tools, and those that need no definition."""
        return BUILT_IN_TOOLS | self.tools

    def unselected(self) -> "Config":
        """The config with all its cells, whatever `run`, `only` and `skip_datasets` say."""
        return self.model_copy(update={"run": None, "only": Only(), "skip_datasets": []})

    def title(self, name: str) -> str:
        """What the report calls a model, or anything else that the config names."""
        return self.titles.get(name) or model_title(name)

    def tool(self, name: str) -> ToolSettings:
        return self.all_tools[name]

    def recipe(self, name: str) -> Recipe:
        return Recipe(strategy="frozen") if name == GIVEN_RECIPE else self.recipes[name]

    def recipe_of(self, member: Member, dataset: str = "") -> Recipe:
        """A member's recipe as it applies on a dataset, with the member's own settings."""
        recipe = self.recipe(member.recipe).on(dataset, member.model)
        return recipe.with_settings(
            member.settings and member.settings | (TRIAL if self.trial else {})
        )

    def given(self, model: str) -> GivenEmbeddings:
        return self.embeddings[model.removeprefix(GIVEN_PREFIX)]

    def steps(self, condition: str) -> list[Step]:
        """The steps from `raw` to a condition."""
        if condition == "raw":
            return []
        step = self.step(condition)
        return [*self.steps(step.source), step]

    def step(self, condition: str) -> Step:
        """A condition's last step, as it runs on its tool's annotations."""
        step = self.conditions[condition]
        if isinstance(step, Restore) and isinstance(self.all_tools.get(step.mask), GivenTool):
            return step.for_true_masks()
        return step

    def location(self, dataset: str) -> Path:
        given = self.datasets[dataset].path or self.data_dir / dataset
        return Path(os.path.expanduser(given))  # noqa: PTH111, as pathlib's fails on `~data`

    def archives(self, dataset: str) -> dict[str, str | None]:
        """A dataset with a name or a path of its own may only share the published one's layout."""
        given = self.datasets[dataset]
        if given.downloads is not None:
            return given.downloads
        is_published = dataset == given.release_id and given.path is None
        return given.published.downloads if given.published and is_published else {}


def parse_config(given: Any, source: str = "The config") -> Config:
    """Validate a mapping as a config. `source` names its origin in the error message."""
    return parse_settings(Config, given, source)


def load_config(path: Path, **overrides: Any) -> Config:
    """Read and validate a YAML config. Each override replaces one top-level key."""
    return parse_config(read_yaml(path) | overrides, str(path))


def parse_settings(kind: type[_Settings], given: Any, source: str) -> _Settings:
    """Validate a mapping as one kind of settings, or raise an error that lists each mistake."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise AuricleError(f"{source} is not valid:\n{explain(error, given)}") from None


def explain(error: ValidationError, given: Any) -> str:
    """Turn pydantic's errors into lines that each name a key and its remedy."""
    problems = error.errors(include_url=False)
    lines = [f"  {_place(each, given)}: {_advice(each)}" for each in problems[:MOST_PROBLEMS]]
    if len(problems) > MOST_PROBLEMS:
        lines.append(f"  and {len(problems) - MOST_PROBLEMS:,} more.")
    return "\n".join(dict.fromkeys(lines))


def _place(problem: ErrorDetails, given: Any) -> str:
    """The keys that lead to a problem, without the type names that pydantic puts among them."""
    keys = []
    for key in problem["loc"]:
        in_list = isinstance(given, list) and isinstance(key, int) and key < len(given)
        if in_list or (isinstance(given, Mapping) and key in given):
            keys.append(str(key)[:80])
            given = given[key]
    if problem["type"] == "missing" and not isinstance(given, list):
        keys.append(str(problem["loc"][-1]))
    return ".".join(keys) or "top level"


def _advice(problem: ErrorDetails) -> str:
    value = problem["input"]
    shown = _BRIEFLY.repr(str(value) if isinstance(value, str) else value)[:120]
    tag_key = problem.get("ctx", {}).get("discriminator", "").replace("_kind_of_step()", "'step'")
    match problem["type"]:
        case "value_error":
            return str(problem["ctx"]["error"])
        case "missing" if isinstance(value, list):
            return f"{shown} is too short; see config/README.md."
        case "missing":
            return "this is required; add it."
        case "union_tag_not_found":
            return f"the key {tag_key} is required; add it."
        case "union_tag_invalid":
            tag, tags = problem["ctx"]["tag"], problem["ctx"]["expected_tags"]
            return unknown(tag_key.strip("'"), tag, tags.replace("'", "").split(", "))
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"expected keys with values, not {shown}."
        case "string_type" if isinstance(value, bool):
            return "yes, no, on, off, true and false are not read as text; put it in quotes."
        case "string_type" | "path_type" if isinstance(value, int | float):
            return f"{shown} was not read as text; put it in quotes."
        case "string_pattern_mismatch":
            return f"{shown} can't be a name; use letters, digits and _ . + -"
    return f"{problem['msg']}, not {shown}."
