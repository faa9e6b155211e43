"""Settings of the protocols that a verification experiment may add to scoring all pairs."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from auricle.config.base import Settings, Several

FMRS = (0.01, 0.001, 0.0001)


class Search(Settings):
    """Search (1:N) among the test subjects. `{}` draws galleries at random."""

    images: PositiveInt = 1
    """Gallery images for each identity, in a random draw."""
    draws: Annotated[int, Field(ge=1, le=1000)] = 20
    """Random draws, whose figures are averaged. Every model and seed gets the same ones."""
    non_mated: Annotated[float, Field(ge=0, lt=1)] = 0.25
    """The share of subjects that a random draw leaves out of the gallery. FNIR needs some."""
    column: str | None = None
    """Instead of draws: a column of the manifest that says `gallery` or `probe`."""
    file: Path | None = None
    """Instead of draws: a CSV file with `path` and `role`, and perhaps `draw` and `sha256`."""
    fusion: Literal["best", "mean"] = "best"
    """An identity's score is the best among its gallery images, or the cosine with their mean."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = self.changed().keys() - {"fusion"}
        if given & {"column", "file"} and len(given) > 1:
            raise ValueError("a `column` or a `file` decides the gallery alone; remove the rest.")
        return self


class PairSet(Settings):
    """Some of the test pairs: those that a file lists, or those chosen by a column."""

    file: Path | None = None
    """A list with two paths on each line, perhaps 1 or 0 for genuine, and perhaps a fold."""
    column: str | None = None
    """A column of the manifest, or `size`. Images without a value are left out."""
    take: Literal["different", "same"] = "different"
    """Take the pairs whose two images differ in that column, or those that agree."""
    values: Several[str] | None = None
    """Take only images with these values."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.file is None) == (self.column is None) or (self.file and len(self.changed()) > 1):
            raise ValueError("give either a `file`, or a `column` with its settings.")
        if self.take == "different" and self.values and len(self.values) < 2:
            raise ValueError("images with one value can't differ; add `take: same`.")
        return self


class Fairness(Settings):
    """Each group's FMR and FNMR at one threshold. `fairness: gender` is short for its `columns`."""

    columns: Annotated[Several[str], Field(min_length=1)]
    """Columns of the manifest, or `size`."""
    fmr: float = 0.01
    """The overall FMR that sets the threshold, on the validation subjects if there are any: 0.01,
    0.001 or 0.0001."""

    @model_validator(mode="wrap")
    @classmethod
    def _from_columns(cls, given: Any, validate: Any) -> Any:
        return validate({"columns": given} if isinstance(given, str | list) else given)

    @field_validator("fmr")
    @classmethod
    def _usual(cls, fmr: float) -> float:
        if fmr not in FMRS:
            raise ValueError(f"give one of {', '.join(map(str, FMRS))}.")
        return fmr
