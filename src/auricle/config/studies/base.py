"""What every kind of study has, and what identification and verification share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from pydantic import AliasChoices, Field

from auricle.config.base import Name, Seed, Several, unknown
from auricle.config.experiments import (
    GIVEN_RECIPE,
    Comparison,
    Grid,
    Member,
)
from auricle.config.kinds import Kind
from auricle.config.metrics import STUDY_METRICS
from auricle.config.model_names import is_given
from auricle.config.paper_parts import Plot, Quote, check_plots, check_quotes
from auricle.config.sweeps import Choice, as_text
from auricle.config.yaml_files import Options

if TYPE_CHECKING:
    from auricle.config.references import Names


class Titles(NamedTuple):
    """What the report calls things."""

    of_sets: Callable[[list[str]], str]  # datasets or parts
    of: Callable[[str], str]  # any other name


ENSEMBLES = AliasChoices("committees", "ensembles")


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
            if strays := set(comparison.values) - set(known):
                raise ValueError(f"`compare` names an {unknown(factor, min(strays), known)}")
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
        if strays := set(choice.for_each) - factors.keys():
            raise ValueError(f"`choose.for_each` has an {unknown('key', min(strays), factors)}")
        varied = {key for key, values in factors.items() if len(values) > 1} - set(choice.for_each)
        compared = {*self.baseline_values, *(comparison.factor for comparison in self.compare)}
        if varied & compared:
            key = min(varied & compared)
            raise ValueError(
                f"only one `{key}` is chosen and tested, so two can't be compared. Add it to "
                "`choose.for_each`."
            )
