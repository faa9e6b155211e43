"""The groups of settings that experiments are made of."""

from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt, model_validator

from auricle.config.base import Name, Settings, Several, Size
from auricle.config.model_names import VGG_CANVAS, VGGS, ModelName, is_given
from auricle.config.sweeps import as_text, swept_values
from auricle.config.yaml_files import Options, with_numbers

GIVEN_RECIPE = "given"  # what given embeddings are listed under
EXTERNAL = "elsewhere"  # and what they were trained on
CLEAN, OCCLUDED = "clean", "occluded"  # the occlusion benchmark's own rows


class Split(Settings):
    """Which images train and which test. Every model with the same seed gets the same split."""

    by: Literal["stratified", "column", "group"] = "stratified"
    """At random within each subject; as `column` says (`test`, or `train` or `val`, which both
    train; `val` is tested if there is no `test`); or at random, but keeping together a subject's
    images that share a value of `column`."""
    column: str | None = None
    """A column of the manifest."""
    file: Path | None = None
    """In place of `by`: a CSV file with each image's `path` and `role`, `train` or `test`. Other
    images are left out. A column `sha256` is checked."""
    test_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.4
    """The share of images to test on, unless a column decides."""
    validate_only: bool = False
    """Leave the test images out and split the training images again, to try settings."""

    @model_validator(mode="after")
    def _column_where_needed(self) -> Self:
        if (self.by == "stratified") != (self.column is None):
            raise ValueError("`by: column` and `by: group` need a `column`; `stratified` has none.")
        if self.file and self.column:
            raise ValueError("a `file` decides the split alone; remove `by` and `column`.")
        return self

    @property
    def protocol(self) -> str:
        name = f"{self.by}:{self.column}" if self.column else "file" if self.file else self.by
        return f"{name}:validation" if self.validate_only else name


class Grid(Settings):
    """Every combination runs. Any setting of a recipe may be a further key, with a list of values,
    as in `learning_rate: [1e-4, 4e-4]` or `cosface.margin: [0.2, 0.4]`."""

    model: Annotated[Several[ModelName], Field(min_length=1)]
    """`vgg{11,13,16,19}`, `vit_{t,s,b,l}_p<patch>_s<stride>`, `iresnet{18,50,100}`,
    `dinov2_{small,base,large}`, `lbp`, `hog`, `colour_histogram`, `colour_histogram_{16,32}`,
    `timm:<name>`, your own `<module>:<name>`, or `given:<name>`
    from `embeddings`."""
    recipe: Several[Name] = Field(default=[])
    """Names from `recipes`. Given embeddings need none."""
    condition: Annotated[Several[Name], Field(min_length=1)] = Field(default=["raw"])
    """`raw`, or names from `conditions`."""

    sweep: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(default={})
    """Those further keys may also stand under this one."""

    @model_validator(mode="before")
    @classmethod
    def _gather_the_sweep(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("sweep", {}), dict):
            return given
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        further = given.get("sweep", {}) | {k: v for k, v in given.items() if k not in own}
        swept = (swept_values(str(key), with_numbers(value)) for key, value in further.items())
        sweep = dict(chain(*swept))
        for key, values in sweep.items():
            if len(set(map(as_text, values))) < len(values):
                raise ValueError(f"`{key}` lists a value twice; remove one.")
        return own | ({"sweep": sweep} if sweep else {})

    @model_validator(mode="after")
    def _networks_have_a_recipe(self) -> Self:
        if self.networks and not self.recipe:
            raise ValueError("`recipe` is required; add a name from `recipes`.")
        return self

    @property
    def networks(self) -> list[str]:
        return [model for model in self.model if not is_given(model)]

    @property
    def trained(self) -> list["Member"]:
        """Each network under each recipe and each combination of the swept values."""
        return [
            Member(model=model, recipe=recipe, settings=dict(zip(self.sweep, values, strict=True)))
            for recipe, model, *values in product(self.recipe, self.networks, *self.sweep.values())
        ]

    @property
    def members(self) -> list["Member"]:
        return self.trained + [
            Member(model=m, recipe=GIVEN_RECIPE) for m in self.model if is_given(m)
        ]


class GivenEmbeddings(Settings):
    """Embeddings that were computed elsewhere. auricle can't check them for leaks."""

    folders: dict[Name, Path]
    """By dataset, a folder with `embeddings.npy`, and a `labels.csv` with each row's `path`."""
    condition: Name = "raw"
    """The condition of the images that they were computed from."""


class Member(Settings):
    """One model under one recipe, in `committees` or `gradcam`."""

    model: ModelName
    """As in the grid."""
    recipe: Name
    """A name from `recipes`."""
    settings: Options = Field(default={})
    """Values that replace the recipe's, as one point of a sweep does."""


class EnsembleMember(Member):
    """One member of a verification ensemble."""

    recipe: Name = GIVEN_RECIPE
    """A name from `recipes`. Given embeddings need none."""
    condition: Name | None = None
    """The condition that it trains and is tested in. By default, the ensemble's."""
    weight: PositiveFloat = 1.0
    """How much its cosine counts beside the others'."""


class Timing(Settings):
    """A measurement of size and training speed, on random weights and images (Table 5)."""

    models: Several[ModelName] = Field(default=list(VGGS))
    """Models to measure."""
    classes: PositiveInt = 100
    """Outputs of the last layer."""
    canvas: Size = VGG_CANVAS
    """Width and height of the input."""
    batch_size: Annotated[int, Field(ge=2)] = 25
    """Images in a step."""
    batches: PositiveInt = 3
    """Steps timed, after one that is not. The median counts."""


Pair = tuple[str, str]


class Comparison(Settings):
    """A difference to test: the first value minus the second, with all else equal. Give one key."""

    model: Pair | None = None
    """Two models or ensembles."""
    recipe: Pair | None = None
    """Two recipes."""
    condition: Pair | None = None
    """Two conditions."""

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if len(self.changed()) != 1 or len(set(self.values)) != 2:
            raise ValueError("give one of model, recipe and condition, with two different values.")
        return self

    @property
    def factor(self) -> str:
        return next(iter(self.changed()))

    @property
    def values(self) -> Pair:
        return getattr(self, self.factor)
