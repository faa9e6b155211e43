"""Settings of the occlusion benchmark."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, PositiveInt

from auricle.config.base import Name, Several
from auricle.config.conditions import Occlude, OwnStep, Restore
from auricle.config.experiments import (
    CLEAN,
    OCCLUDED,
)
from auricle.config.studies.base import ExperimentSettings, Titles
from auricle.config.studies.verification import Verification
from auricle.config.tools import GivenTool

if TYPE_CHECKING:
    from auricle.config.references import Names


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
