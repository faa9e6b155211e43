"""Settings of experiments: which models meet which data."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from auricle.config.base import Name, Settings, Several, Size
from auricle.config.model_names import VGGS, ModelName

Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Split(Settings):
    """Which pictures train and which test. Every model with the same seed gets the same split."""

    by: Literal["stratified", "column", "group"] = "stratified"
    """At random within each subject; as `column` says (`train` or `test`); or at random, but
    keeping together a subject's pictures that share a value of `column`."""
    column: str | None = None
    """A column of the manifest."""
    test_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.4
    """The share of pictures to test on, unless a column decides."""
    validate_only: bool = False
    """Leave the test pictures out and split the training pictures again, to try settings."""

    @model_validator(mode="after")
    def _column_where_needed(self) -> Self:
        if (self.by == "stratified") != (self.column is None):
            raise ValueError("`by: column` and `by: group` need a `column`; `stratified` has none.")
        return self

    @property
    def protocol(self) -> str:
        name = f"{self.by}:{self.column}" if self.column else self.by
        return f"{name}:validation" if self.validate_only else name


class Grid(Settings):
    """Every combination runs."""

    model: Annotated[Several[ModelName], Field(min_length=1)]
    """`vgg11`, `vgg13`, `vgg16`, `vgg19`, `dinov2_small`, `_base`, `_large` or `timm:<name>`."""
    recipe: Annotated[Several[Name], Field(min_length=1)]
    """Names from `recipes`."""
    condition: Annotated[Several[Name], Field(min_length=1)] = Field(default=["raw"])
    """`raw`, or names from `conditions`."""


class Member(Settings):
    """One model under one recipe."""

    model: ModelName
    """As in the grid."""
    recipe: Name
    """A name from `recipes`."""


class Timing(Settings):
    """A measurement of size and training speed, on random weights and pictures (Table 5)."""

    models: Several[ModelName] = Field(default=list(VGGS))
    """Models to measure."""
    classes: PositiveInt = 100
    """Outputs of the last layer."""
    canvas: Size = (133, 190)
    """Width and height of the input."""
    batch_size: Annotated[int, Field(ge=2)] = 25
    """Pictures in a step."""
    batches: PositiveInt = 3
    """Steps timed, after one that is not. The median counts."""


class Identification(Settings):
    """Closed-set identification: train on some pictures of each subject, and name the others."""

    study: Literal["identification"]
    """The kind of experiment."""
    datasets: Annotated[Several[str], Field(min_length=1)]
    """Datasets, or parts such as `earvn:test`."""
    split: Split = Split()
    """How each is divided."""
    grid: Grid
    """Models, recipes and conditions."""
    seeds: Annotated[Several[Seed], Field(min_length=1)] = Field(default=[0])
    """Each seed draws a split and trains on it."""
    committees: dict[Name, Annotated[Several[ModelName | Member], Field(min_length=2)]] = Field(
        default={}
    )
    """Named lists of members, whose posteriors are averaged. A bare model takes the grid's
    recipe, if there is only one."""
    gradcam: Several[ModelName | Member] = Field(default=[])
    """Models to draw Grad-CAM panels for, at the first seed."""
    timing: Timing | None = None
    """Also measure these models."""

    def member(self, given: str | Member) -> Member:
        if isinstance(given, Member):
            return given
        if len(self.grid.recipe) > 1:
            raise ValueError(
                f"the grid has several recipes, so write {{model: {given}, recipe: ...}}."
            )
        return Member(model=given, recipe=self.grid.recipe[0])

    def entrants(self) -> list[tuple[str, list[Member]]]:
        """What gets a row in the results: each model of the grid alone, then the committees."""
        alone = [
            (model, [Member(model=model, recipe=recipe)])
            for recipe in self.grid.recipe
            for model in self.grid.model
        ]
        together = [
            (name, [self.member(given) for given in members])
            for name, members in self.committees.items()
        ]
        return alone + together
