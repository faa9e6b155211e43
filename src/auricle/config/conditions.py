"""Settings of conditions. Each is one step from `raw` or from another condition."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, PositiveInt

from auricle.config.base import Name, Settings, Share
from auricle.config.tools import Finding


class Step(Settings):
    """What every condition takes."""

    needs: ClassVar[Finding]
    tool_key: ClassVar[str]
    source: Name = Field(default="raw", alias="from")
    """The condition that it starts from."""

    @property
    def tool(self) -> str:
        return getattr(self, self.tool_key)


class Locate(Step):
    """Cut the ear out of a photo of a whole head."""

    needs = "boxes"
    tool_key = "box"
    step: Literal["locate"]
    box: Name
    """A tool that finds boxes."""
    margin: Share = 0.2
    """Added on each side, as a share of the box."""


class Crop(Step):
    """Cut to the ear mask's box, without turning. On AMI this is AMIC."""

    needs = "masks"
    tool_key = "mask"
    step: Literal["crop"]
    mask: Name
    """A tool that makes ear masks."""
    margin: Share = 0.05
    """Added on each side, as a share of the box."""


class Align(Step):
    """Turn the ear's long axis upright, then cut to the mask's box."""

    needs = "masks"
    tool_key = "mask"
    step: Literal["align"]
    mask: Name
    """A tool that makes ear masks."""
    chords: PositiveInt = 300
    """How many of the longest chords, among 256 points of the outline, give the axis."""
    margin: Share = 0.05
    """Added on each side, as a share of the box."""
    fill: Literal["image", "black"] = "image"
    """Beyond the picture's edge: its reflection, or black as in the paper."""


AnyCondition = Locate | Crop | Align
Condition = Annotated[AnyCondition, Field(discriminator="step")]
