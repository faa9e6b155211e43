"""Settings of an identification experiment."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from auricle.config.base import Name, Several
from auricle.config.experiments import (
    Member,
    Split,
    Timing,
)
from auricle.config.model_names import DESCRIPTORS, ModelName, is_given
from auricle.config.studies.base import ENSEMBLES, Study, Titles

if TYPE_CHECKING:
    from auricle.config.references import Names


class Identification(Study):
    """Closed-set identification: train on some images of each subject, and name the others."""

    study: Literal["identification"]
    datasets: Annotated[Several[str], Field(min_length=1)]
    """Datasets, or parts such as `earvn:test`."""
    split: Split = Split()
    """How each is divided."""
    committees: dict[Name, Annotated[Several[ModelName | Member], Field(min_length=2)]] = Field(
        default={}, validation_alias=ENSEMBLES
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
