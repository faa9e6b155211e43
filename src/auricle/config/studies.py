"""Settings of the kinds of study, each with the checks of the names that it uses."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self

from pydantic import AliasChoices, Field, PositiveInt, model_validator

from auricle.config.base import Name, Seed, Several, unknown
from auricle.config.conditions import Occlude, OwnStep, Restore
from auricle.config.experiments import (
    CLEAN,
    GIVEN_RECIPE,
    OCCLUDED,
    Comparison,
    EnsembleMember,
    Grid,
    Member,
    Split,
    Timing,
)
from auricle.config.kinds import Kind
from auricle.config.metrics import STUDY_METRICS
from auricle.config.model_names import DESCRIPTORS, ModelName, is_given
from auricle.config.paper_parts import Plot, Quote, check_plots, check_quotes
from auricle.config.protocols import Fairness, PairSet, Search
from auricle.config.sweeps import Choice, as_text
from auricle.config.tools import GivenTool
from auricle.config.yaml_files import Options

if TYPE_CHECKING:
    from auricle.config.references import Names


class Titles(NamedTuple):
    """What the report calls things."""

    of_sets: Callable[[list[str]], str]  # datasets or parts
    of: Callable[[str], str]  # any other name


_ENSEMBLES = AliasChoices("committees", "ensembles")


class ExperimentSettings(Kind):
    """What every kind of study says about itself. `auricle.plan.<study>` plans its jobs."""

    tag_key = "study"
    study: str

    @property
    def members(self) -> list[Member]:
        """Every model that it fits or scores, with its recipe."""
        return []

    def problems(self, names: "Names") -> Iterator[str]:
        """What is wrong with the names that it takes from the rest of the config."""
        raise NotImplementedError

    def describe(self, titles: Titles) -> str:
        """A sentence for the report on what it runs."""
        return f"{self.study.capitalize()}."


class Study(ExperimentSettings):
    """What identification and verification both take."""

    title = "Studies"
    grid: Grid
    """Models, recipes and conditions."""
    seeds: Annotated[Several[Seed], Field(min_length=1)] = Field(default=[0])
    """One run for each. In identification, a seed also draws the split."""
    compare: Several[Comparison] = Field(default=[])
    """Differences to test. Their p-values are corrected together."""
    choose: Choice | None = None
    """Choose among the grid's networks on validation images, and test only the chosen one."""
    baseline: Name | Options | None = None
    """For an ablation table: a recipe's name, or the values that mark the baseline, such as
    `{loss: cosface}`. Its keys are `model`, `recipe`, `condition` and swept settings."""
    write: Several[Literal["protocols", "scores"]] = Field(default=[])
    """Also write `protocols/`, with the splits, galleries and pairs for others to repeat; and in
    verification `scores/`, with every pair's score for other tools."""
    breakdowns: Several[str] = Field(default=[])
    """Columns of the manifest to give metrics by, or `size` for thirds by image size.
    Verification adds `accessory_found` by itself where a condition restores."""
    published: Several[Quote] = Field(default=[])
    """Other papers' figures, to stand in the experiment's table."""
    figures: dict[Name, Plot] = Field(default={})
    """Plots for a paper, by name. Each goes to `figures/<experiment>_<name>.pdf` and `.csv`."""

    @property
    def test_sets(self) -> list[str]:
        """The datasets or parts that its rows are of."""
        raise NotImplementedError

    @property
    def baseline_values(self) -> dict[str, str]:
        """The baseline's columns, as tables show them."""
        given = {"recipe": self.baseline} if isinstance(self.baseline, str) else self.baseline
        return {key: as_text(value) for key, value in (given or {}).items()}

    def member(self, given: str | Member) -> Member:
        if isinstance(given, Member):
            return given
        if is_given(given):
            return Member(model=given, recipe=GIVEN_RECIPE)
        if self.grid.sweep:
            raise ValueError(f"with a sweep, write {{model: {given}, recipe: ..., settings: ...}}.")
        if len(self.grid.recipe) != 1:
            raise ValueError(
                f"the grid has no single recipe, so write {{model: {given}, recipe: ...}}."
            )
        return Member(model=given, recipe=self.grid.recipe[0])

    def _with_grid(
        self, titles: Titles, what: str, ensembles: Iterable[str], tested_in: Iterable[str] = ()
    ) -> str:
        details = {
            "Models": list(map(titles.of, self.grid.model)),
            "Ensembles": list(map(titles.of, ensembles)),
            "Recipes": list(map(titles.of, self.grid.recipe)),
            **{f"Values of {key}": list(map(as_text, v)) for key, v in self.grid.sweep.items()},
            "Conditions": list(map(titles.of, self.grid.condition)),
            "Tested in": list(map(titles.of, tested_in)),
            "Seeds": list(map(str, self.seeds)),
        }
        lists = (f"{label}: {', '.join(values)}." for label, values in details.items() if values)
        return " ".join([f"{what}.", *lists])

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
        values |= {key: list(map(as_text, swept)) for key, swept in grid.sweep.items()}
        for key, value in self.baseline_values.items():
            if key not in values:
                raise ValueError(f"`baseline` has an {unknown('key', key, values)}")
            if value not in values[key]:
                raise ValueError(f"`baseline` names an {unknown(key, value, values[key])}")
        if self.choose:
            self._check_choice(self.choose)
        check_quotes(self.published, self.study, self.test_sets)
        swept = (f"{key}={value}" for key in grid.sweep for value in values[key])
        known_parts = [*values["model"], *grid.recipe, *tested_in, *swept]
        check_plots(self.figures, self.study, self.test_sets, known_parts)

    def _check_choice(self, choice: Choice) -> None:
        factors: dict[str, Sequence[object]] = {
            "model": self.grid.networks,
            "recipe": self.grid.recipe,
        }
        factors |= self.grid.sweep
        if choice.by and choice.by not in STUDY_METRICS[self.study]:
            raise ValueError(
                f"`choose` has an {unknown('metric', choice.by, STUDY_METRICS[self.study])}"
            )
        for key in set(choice.for_each) - factors.keys():
            raise ValueError(f"`choose.for_each` has an {unknown('key', key, factors)}")
        varied = {key for key, values in factors.items() if len(values) > 1} - set(choice.for_each)
        for key in varied & {*self.baseline_values, *(each.factor for each in self.compare)}:
            raise ValueError(
                f"only one `{key}` is chosen and tested, so two can't be compared. Add it to "
                "`choose.for_each`."
            )


class Identification(Study):
    """Closed-set identification: train on some images of each subject, and name the others."""

    study: Literal["identification"]
    datasets: Annotated[Several[str], Field(min_length=1)]
    """Datasets, or parts such as `earvn:test`."""
    split: Split = Split()
    """How each is divided."""
    committees: dict[Name, Annotated[Several[ModelName | Member], Field(min_length=2)]] = Field(
        default={}, validation_alias=_ENSEMBLES
    )
    """Also written `ensembles`. Named lists of members, whose posteriors are averaged. A
    model without a recipe takes the grid's, if there is only one."""
    gradcam: Several[ModelName | Member] = Field(default=[])
    """Models to draw Grad-CAM panels for, at the first seed."""
    timing: Timing | None = None
    """Also measure these models."""

    @model_validator(mode="after")
    def _names_are_clear(self) -> Self:
        self._check_ensembles(self.committees)
        for model in (self.member(given).model for given in self.gradcam):
            if is_given(model) or model in DESCRIPTORS:
                what = "given embeddings" if is_given(model) else model
                raise ValueError(f"Grad-CAM needs a network; take {what} out of `gradcam`.")
        if "scores" in self.write:
            raise ValueError("only verification has `scores` to write; remove it from `write`.")
        self._check_comparisons(self.committees, self.grid.condition)
        return self

    @property
    def test_sets(self) -> list[str]:
        return self.datasets

    def systems(self) -> list[tuple[str, list[Member]]]:
        """What gets a row in the results: each model of the grid alone, then the ensembles."""
        alone = [(member.model, [member]) for member in self.grid.members]
        together = [
            (name, [self.member(given) for given in members])
            for name, members in self.committees.items()
        ]
        return alone + together

    @property
    def members(self) -> list[Member]:
        named = [member for _, group in self.systems() for member in group]
        return [*named, *map(self.member, self.gradcam)]

    def problems(self, names: "Names") -> Iterator[str]:
        yield from names.conditions(self.grid.condition)
        yield from names.datasets(self.datasets)
        yield from names.members(self.members, self.study)

    def describe(self, titles: Titles) -> str:
        return self._with_grid(
            titles, f"Identification on {titles.of_sets(self.datasets)}", self.committees
        )


class Verification(Study):
    """Train on some subjects, and score all pairs of images of others."""

    study: Literal["verification"]
    train: Annotated[Several[str], Field(min_length=1)]
    """Datasets, or parts such as `earvn:train`. Their `people` says which share subjects."""
    test: Several[str] = Field(default=[])
    """Datasets or parts that share no subject with it. It is required, but for `folds`."""
    folds: Annotated[int, Field(ge=2, le=100)] | None = None
    """In place of `test`: cross-validate over so many folds of the subjects of `train`."""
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
    search: Search | None = None
    """Also search (1:N) among each test set's subjects."""
    pairs: dict[Name, PairSet] = Field(default={})
    """Also score these sets of pairs, by name."""
    fairness: Fairness | None = None
    """Also give each group's FMR and FNMR at one threshold."""
    errors: bool = False
    """Also show the worst errors, and the labels that they cast doubt on."""
    committees: dict[Name, Annotated[Several[ModelName | EnsembleMember], Field(min_length=2)]] = (
        Field(default={}, validation_alias=_ENSEMBLES)
    )
    """Also written `ensembles`. Named lists of members, whose cosines are averaged. A model
    without a recipe takes the grid's, if there is only one."""

    @model_validator(mode="after")
    def _sets_differ(self) -> Self:
        if bool(self.test) == bool(self.folds):
            raise ValueError("give either a `test` set, or `folds` to cross-validate over `train`.")
        if self.folds and len(self.train) > 1:
            raise ValueError("`folds` divides one set's subjects; give `train` just that set.")
        if self.folds and self.figures:
            raise ValueError("a mean over `folds` has no one curve; take `figures` out.")
        if strays := {plot.protocol for plot in self.figures.values()} - {None, *self.protocols}:
            raise ValueError(f"`figures` names the protocol {strays.pop()}; add it to `protocols`.")
        if self.folds and self.choose:
            raise ValueError("`choose` needs a fixed `test` set; take it or `folds` out.")
        if taken := self.pairs.keys() & {"all", "search", "validation", "gallery", "calibrated"}:
            raise ValueError(f"`pairs` can't have the name '{min(taken)}'; choose another.")
        has_files = any(each and each.file for each in [self.search, *self.pairs.values()])
        if has_files and len(self.test) != 1:
            raise ValueError("a `file` lists the images of one test set; give `test` just that.")
        if {*self.train} & {*self.test, self.validation} or self.validation in self.test:
            raise ValueError(
                "`train`, `validation` and `test` must differ. Divide a dataset with `parts`."
            )
        self._check_ensembles(self.committees)
        self._check_comparisons(self.committees, self.test_conditions or self.grid.condition)
        return self

    @property
    def test_sets(self) -> list[str]:
        return self.test or self.train

    def ensemble_members(self, ensemble: str) -> list[EnsembleMember]:
        members = map(self.member, self.committees[ensemble])
        return [EnsembleMember.model_validate(member.model_dump()) for member in members]

    @property
    def all_ensemble_members(self) -> list[EnsembleMember]:
        return [each for name in self.committees for each in self.ensemble_members(name)]

    @property
    def members(self) -> list[Member]:
        return [*self.grid.members, *self.all_ensemble_members]

    def problems(self, names: "Names") -> Iterator[str]:
        own = [each.condition for each in self.all_ensemble_members if each.condition]
        yield from names.conditions([*self.grid.condition, *(self.test_conditions or []), *own])
        yield from names.datasets([*self.train, *self.test, *filter(None, [self.validation])])
        yield from names.tool(self.sides, "sides", "raw") if self.sides else ()
        yield from names.members(self.members, self.study, can_validate=bool(self.validation))
        if self.choose and not self.validation:
            yield "`choose` needs subjects to choose on; add a `validation` set."

    def describe(self, titles: Titles) -> str:
        trained = titles.of_sets(self.train)
        what = f"Verification on {titles.of_sets(self.test)}, trained on {trained}"
        if self.folds:
            what = f"Verification on {trained}, over {self.folds} folds of subjects"
        return self._with_grid(titles, what, self.committees, self.test_conditions or ())


class Preparation(ExperimentSettings):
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

    def problems(self, names: "Names") -> Iterator[str]:
        tools = names.config.all_tools
        annotating = [name for name, tool in tools.items() if tool.finds != "inpaintings"]
        given = [name for name, tool in tools.items() if tool.kind == "given_accessory_masks"]
        yield from names.among("dataset", self.datasets, names.config.datasets)
        yield from names.conditions(self.conditions)
        yield from names.among("tool", self.tools, annotating)
        yield from names.among("`given_accessory_masks` tool", filter(None, [self.truth]), given)

    def describe(self, titles: Titles) -> str:
        made = ", ".join(map(titles.of, self.conditions + self.tools))
        return f"Preparation of {titles.of_sets(self.datasets)}: {made}."


class Occlusion(ExperimentSettings):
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

    def problems(self, names: "Names") -> Iterator[str]:
        config, steps = names.config, names.config.conditions
        scoring = {k: v for k, v in config.experiments.items() if isinstance(v, Verification)}
        occluding = [name for name, step in steps.items() if isinstance(step, Occlude)]
        restoring = [name for name, step in steps.items() if isinstance(step, Restore | OwnStep)]
        yield from names.among("verification experiment", [self.models_of], scoring)
        if self.models_of in scoring and not scoring[self.models_of].grid.networks:
            yield "given embeddings can't score new images; add a network to that grid."
        if (used := scoring.get(self.models_of)) and (used.choose or used.folds):
            yield f"'{self.models_of}' has no fixed models; name one without `choose` or `folds`."
        yield from names.datasets(self.test)
        yield from names.among("occluding condition", [self.occluded], occluding)
        yield from names.among("restoring condition", self.restored, restoring)
        if self.occluded in occluding:
            yield from names.tool(self.bare_by, "accessories", steps[self.occluded].source)
        for name in set(self.restored) & set(restoring):
            if any(
                isinstance(config.tools.get(each), GivenTool) for each in steps[name].annotators
            ):
                yield (
                    f"'{name}' takes given masks, which don't show the drawn accessories. "
                    "Give it a tool that predicts them; the true ones are tried anyway."
                )
        for name in set(self.restored) & {CLEAN, OCCLUDED}:
            yield f"the benchmark has a row '{name}' of its own; rename that condition."

    def describe(self, titles: Titles) -> str:
        what = f"The occlusion benchmark on {titles.of_sets(self.test)}"
        return f"{what}, scored by the models of {titles.of(self.models_of)}."


if TYPE_CHECKING:
    Experiment = ExperimentSettings
else:
    Experiment = Annotated[ExperimentSettings.union(), Field(discriminator="study")]
