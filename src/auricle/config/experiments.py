"""Settings of experiments: which models meet which data."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from auricle.config.base import Name, Seed, Settings, Several, Size, unknown
from auricle.config.model_names import VGG_CANVAS, VGGS, ModelName, is_given

GIVEN_RECIPE = "given"  # what given embeddings are listed under
EXTERNAL = "elsewhere"  # and what they were trained on


class Split(Settings):
    """Which images train and which test. Every model with the same seed gets the same split."""

    by: Literal["stratified", "column", "group"] = "stratified"
    """At random within each subject; as `column` says (`test`, or `train` or `val`, which both
    train); or at random, but keeping together a subject's images that share a value of
    `column`."""
    column: str | None = None
    """A column of the manifest."""
    test_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.4
    """The share of images to test on, unless a column decides."""
    validate_only: bool = False
    """Leave the test images out and split the training images again, to try settings."""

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
    """`vgg{11,13,16,19}`, `vit_{t,s,b,l}_p<patch>_s<stride>`, `iresnet{18,50,100}`,
    `dinov2_{small,base,large}`, `timm:<name>`, your own `<module>:<name>`, or `given:<name>`
    from `embeddings`."""
    recipe: Several[Name] = Field(default=[])
    """Names from `recipes`. Given embeddings need none."""
    condition: Annotated[Several[Name], Field(min_length=1)] = Field(default=["raw"])
    """`raw`, or names from `conditions`."""

    @model_validator(mode="after")
    def _networks_have_a_recipe(self) -> Self:
        if self.networks and not self.recipe:
            raise ValueError("`recipe` is required; add a name from `recipes`.")
        return self

    @property
    def networks(self) -> list[str]:
        return [model for model in self.model if not is_given(model)]

    @property
    def members(self) -> list["Member"]:
        trained = [Member(model=m, recipe=r) for r in self.recipe for m in self.networks]
        return trained + [Member(model=m, recipe=GIVEN_RECIPE) for m in self.model if is_given(m)]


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


class Study(Settings):
    """What both studies take."""

    grid: Grid
    """Models, recipes and conditions."""
    seeds: Annotated[Several[Seed], Field(min_length=1)] = Field(default=[0])
    """One run for each. In identification, a seed also draws the split."""
    compare: Several[Comparison] = Field(default=[])
    """Differences to test. Their p-values are corrected together."""
    breakdowns: Several[str] = Field(default=[])
    """Columns of the manifest to give metrics by, or `size` for thirds by image size.
    Verification adds `accessory_found` by itself where a condition restores."""

    def member(self, given: str | Member) -> Member:
        if isinstance(given, Member):
            return given
        if is_given(given):
            return Member(model=given, recipe=GIVEN_RECIPE)
        if len(self.grid.recipe) != 1:
            raise ValueError(
                f"the grid has no single recipe, so write {{model: {given}, recipe: ...}}."
            )
        return Member(model=given, recipe=self.grid.recipe[0])

    def _check_ensembles(self, ensembles: Mapping[str, Sequence[str | Member]]) -> None:
        for name, members in ensembles.items():
            if name in self.grid.model:
                raise ValueError(f"'{name}' is a model's name; give the ensemble its own.")
            for member in map(self.member, members):
                if member.recipe == GIVEN_RECIPE and not is_given(member.model):
                    raise ValueError(f"{member.model} in '{name}' needs a `recipe`; add one.")
                is_set = member.recipe != GIVEN_RECIPE or getattr(member, "condition", None)
                if is_given(member.model) and is_set:
                    raise ValueError(
                        f"{member.model} in '{name}' takes no `recipe` or `condition`; remove it."
                    )

    def _check_comparisons(self, ensembles: Iterable[str], tested_in: list[str]) -> None:
        grid = self.grid
        values = {
            "model": [*grid.model, *ensembles],
            "recipe": grid.recipe,
            "condition": tested_in,
        }
        for comparison in self.compare:
            factor, known = comparison.factor, values[comparison.factor]
            for value in set(comparison.values) - set(known):
                raise ValueError(f"`compare` names an {unknown(factor, value, known)}")


class Identification(Study):
    """Closed-set identification: train on some images of each subject, and name the others."""

    study: Literal["identification"]
    datasets: Annotated[Several[str], Field(min_length=1)]
    """Datasets, or parts such as `earvn:test`."""
    split: Split = Split()
    """How each is divided."""
    committees: dict[Name, Annotated[Several[ModelName | Member], Field(min_length=2)]] = Field(
        default={}
    )
    """Named lists of members, whose posteriors are averaged. A bare model takes the grid's
    recipe, if there is only one."""
    gradcam: Several[ModelName | Member] = Field(default=[])
    """Models to draw Grad-CAM panels for, at the first seed."""
    timing: Timing | None = None
    """Also measure these models."""

    @model_validator(mode="after")
    def _names_are_clear(self) -> Self:
        self._check_ensembles(self.committees)
        if any(is_given(self.member(given).model) for given in self.gradcam):
            raise ValueError("Grad-CAM needs a network; take given embeddings out of `gradcam`.")
        self._check_comparisons(self.committees, self.grid.condition)
        return self

    def systems(self) -> list[tuple[str, list[Member]]]:
        """What gets a row in the results: each model of the grid alone, then the ensembles."""
        alone = [(member.model, [member]) for member in self.grid.members]
        together = [
            (name, [self.member(given) for given in members])
            for name, members in self.committees.items()
        ]
        return alone + together


class Verification(Study):
    """Train on some subjects, and score all pairs of images of others."""

    study: Literal["verification"]
    train: str
    """A dataset, or a part such as `earvn:train`."""
    test: Annotated[Several[str], Field(min_length=1)]
    """Datasets or parts that share no subject with it."""
    validation: str | None = None
    """A third set of subjects, on which thresholds are calibrated."""
    test_conditions: Several[Name] | None = None
    """Conditions to test every model in. By default, the one that it was trained in."""
    protocols: Annotated[Several[Literal["subject", "ear"]], Field(min_length=1)] = Field(
        default=["subject", "ear"]
    )
    """A pair is genuine if it shows one person, or only if it shows one ear."""
    sides: Name | None = None
    """A tool that finds sides, for images whose side isn't known."""
    committees: dict[Name, Annotated[Several[ModelName | EnsembleMember], Field(min_length=2)]] = (
        Field(default={})
    )
    """Named lists of members, whose cosines are averaged. A bare model takes the grid's recipe,
    if there is only one."""

    @model_validator(mode="after")
    def _sets_differ(self) -> Self:
        if self.train in [*self.test, self.validation] or self.validation in self.test:
            raise ValueError(
                "`train`, `validation` and `test` must differ. Divide a dataset with `parts`."
            )
        self._check_ensembles(self.committees)
        self._check_comparisons(self.committees, self.test_conditions or self.grid.condition)
        return self

    def ensemble_members(self, ensemble: str) -> list[EnsembleMember]:
        members = map(self.member, self.committees[ensemble])
        return [EnsembleMember.model_validate(member.model_dump()) for member in members]


class Preparation(Settings):
    """Make conditions and run tools without a study, to look at or for `auricle prepare`."""

    study: Literal["preparation"]
    datasets: Annotated[Several[Name], Field(min_length=1)]
    """Whole datasets."""
    conditions: Annotated[Several[Name], Field(min_length=1)] = Field(default=["raw"])
    """Conditions to make."""
    tools: Several[Name] = Field(default=[])
    """Tools to run besides those that the conditions use."""
    truth: Name | None = None
    """A `given_accessory_masks` tool to score the conditions' accessory masks against."""


class Occlusion(Settings):
    """A benchmark with known truth: occlude unoccluded ears, restore them, and verify."""

    study: Literal["occlusion"]
    models_of: Name
    """The verification experiment whose grid's networks score, under the protocol `subject`."""
    test: Annotated[Several[str], Field(min_length=1)]
    """Datasets or parts that nothing was fitted on."""
    pictures: PositiveInt = 1000
    """How many to take from each, spread evenly over its subjects."""
    bare_by: Name
    """A tool that finds accessories. Only the images that it finds unoccluded are kept."""
    occluded: Name
    """A condition with `step: occlude`. Its `from` gives the clean images."""
    restored: Annotated[Several[Name], Field(min_length=1)]
    """Conditions whose last step is tried on the occluded images, with the true masks and with
    its own tool's. A step of yours gets only its tools'."""


Experiment = Annotated[
    Identification | Verification | Preparation | Occlusion, Field(discriminator="study")
]
