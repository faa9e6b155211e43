"""What an experiment adds for a paper: other papers' figures, and plots of chosen models."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from auricle.config.base import Settings, Several, unknown
from auricle.config.metrics import METRICS, TABLE_METRICS, ChoiceMetric

Text = Annotated[str, Field(min_length=1, max_length=1000)]


class Citation(Settings):
    """A paper, as it enters references.bib. All of it is plain text, and no LaTeX."""

    key: Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_:-]*$", max_length=100)]
    """What `\\cite` calls it."""
    authors: Annotated[Several[Text], Field(min_length=1)]
    """A list of names, such as `["Alshazly, Hammam", "Linse, Christoph"]`."""
    title: Text
    """The paper's title."""
    year: int
    """The year in which it appeared."""
    venue: Text | None = None
    """The journal or the conference."""
    doi: Text | None = None
    """Its DOI."""


class Quote(Settings):
    """Another paper's figures. They stand in the experiment's table, and enter no test."""

    model: Text
    """What the table calls the method."""
    metrics: Annotated[dict[ChoiceMetric, float], Field(min_length=1)]
    """As metrics.csv has them, so a rank-1 of 93.45% is `rank1: 0.9345`."""
    protocol: Text
    """A note on how they were measured, and how that differs from this experiment."""
    citation: Citation
    """Where they stand."""
    dataset: str | None = None
    """Which of the experiment's test sets they are of, if it has several."""

    @model_validator(mode="after")
    def _rates_are_fractions(self) -> Self:
        for name, value in self.metrics.items():
            if METRICS[name].is_rate and not 0 <= value <= 1:
                raise ValueError(f"`{name}` is a fraction from 0 to 1; write {value / 100:g}.")
        return self


class Plot(Settings):
    """The curves of chosen models in one plot, as wide as a journal's column."""

    curve: Literal["roc", "det", "cmc"]
    """`cmc` is for identification, and the others are for verification."""
    models: Several[str] | None = None
    """Each is a model or an ensemble, a recipe, a condition or a swept `setting=value`, or several
    of these with slashes between. By default, all. `titles` says what the legend calls them."""
    dataset: str | None = None
    """The test set. By default, the first."""
    protocol: Literal["subject", "ear"] | None = None
    """In verification. By default, the first."""
    title: Text | None = None
    """Above the plot. A paper's caption usually takes its place."""
    width: Annotated[float, Field(ge=2, le=12)] = 3.4
    """In inches."""


def check_quotes(quotes: list[Quote], study: str, test_sets: list[str]) -> None:
    """Raise ValueError for a quote that has no clear place in its experiment's table."""
    for quote in quotes:
        if strays := [name for name in quote.metrics if name not in TABLE_METRICS[study]]:
            raise ValueError(
                f"the experiment's table has no column for `{strays[0]}`. `published` can quote "
                f"{', '.join(TABLE_METRICS[study])}."
            )
        if quote.dataset not in test_sets and (quote.dataset or len(test_sets) > 1):
            raise ValueError(f"`published` needs a `dataset` among {', '.join(test_sets)}.")
        if any(
            o.citation.key == quote.citation.key and o.citation != quote.citation for o in quotes
        ):
            raise ValueError(f"`published` has two papers with the key {quote.citation.key}.")


def check_plots(plots: dict[str, Plot], study: str, test_sets: list[str], known: list[str]) -> None:
    """Raise ValueError for a plot of what its experiment lacks. `known` are the parts of names."""
    for name, plot in plots.items():
        if (plot.curve == "cmc") != (study == "identification"):
            raise ValueError(
                f"`figures.{name}`: {study} has no `{plot.curve}` curve; choose another."
            )
        if plot.protocol and study == "identification":
            raise ValueError(f"`figures.{name}`: only verification has a `protocol`; take it out.")
        if plot.dataset not in (None, *test_sets):
            raise ValueError(
                f"`figures.{name}` has an {unknown('dataset', plot.dataset, test_sets)}"
            )
        if strays := [
            p for wanted in plot.models or [] for p in wanted.split("/") if p not in known
        ]:
            raise ValueError(f"`figures.{name}` has an {unknown('name', strays[0], known)}")
