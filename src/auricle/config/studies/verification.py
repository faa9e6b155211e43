"""Settings of a verification experiment."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from auricle.config.base import Name, Several
from auricle.config.experiments import (
    EnsembleMember,
    Member,
)
from auricle.config.model_names import ModelName
from auricle.config.protocols import Fairness, PairSet, Search
from auricle.config.studies.base import ENSEMBLES, Study, Titles

if TYPE_CHECKING:
    from auricle.config.references import Names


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
        Field(default={}, validation_alias=ENSEMBLES)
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
