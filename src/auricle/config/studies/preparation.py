"""Settings of an experiment that only prepares images."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from auricle.config.base import Name, Several
from auricle.config.studies.base import ExperimentSettings, Titles

if TYPE_CHECKING:
    from auricle.config.references import Names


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
