"""All that it takes to prepare an image as a run prepared its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

from pydantic import PositiveInt, model_validator

from auricle.config.base import Name, Settings
from auricle.config.schema import Tool
from auricle.config.steps import Condition


class Chain(Settings):
    """A condition's steps and their tools."""

    condition: Name
    max_side: PositiveInt
    """Images are first shrunk to this."""
    steps: list[Condition]
    tools: dict[Name, Tool]
    """Those that annotate for the steps, with their detectors, and the side tool."""
    side_tool: Name | None = None
    sides_after: int = 0
    """How many steps come before the side tool."""

    def step_place(self, number: int) -> str:
        return f"steps/{self.condition}/{number}"

    @model_validator(mode="after")
    def _has_its_tools(self) -> Self:
        named = [name for step in self.steps for name in step.annotators]
        named += [name for tool in self.tools.values() for name in tool.annotators]
        if missing := {*named, *filter(None, [self.side_tool])} - set(self.tools):
            raise ValueError(f"the tool '{min(missing)}' is missing.")
        return self


# What networks run from, by their place in an exported folder: `tools/<name>`, or a step's.
Folders = Mapping[str, Path]
