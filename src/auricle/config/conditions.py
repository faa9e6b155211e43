"""Settings of conditions. Each is one step from `raw` or from another condition."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Discriminator,
    Field,
    JsonValue,
    PositiveInt,
    Tag,
    field_validator,
    model_validator,
)

from auricle.config.base import Name, Seed, Settings, Several, Share
from auricle.config.model_names import CODE_PATTERN, HUB_PREFIX
from auricle.config.tools import AnnotationKind, Uses

_BIG_LAMA = (
    "https://github.com/enesmsahin/simple-lama-inpainting/releases/download/v0.1.0/big-lama.pt"
)


class Step(Settings):
    """What every condition takes."""

    source: Name = Field(default="raw", alias="from")
    """The condition that it starts from."""

    @property
    def annotators(self) -> list[str]:
        """The tools whose annotations it gets."""
        return []

    @property
    def uses(self) -> Uses:
        return {}


class ToolStep(Step):
    needs: ClassVar[AnnotationKind]
    tool_key: ClassVar[str]

    @property
    def tool(self) -> str:
        return getattr(self, self.tool_key)

    @property
    def annotators(self) -> list[str]:
        return [self.tool]

    @property
    def uses(self) -> Uses:
        return {self.tool: self.needs}


class Locate(ToolStep):
    """Cut the ear out of a photo of a whole head."""

    needs = "boxes"
    tool_key = "box"
    step: Literal["locate"]
    box: Name
    """A tool that finds boxes."""
    margin: Share = 0.2
    """Added on each side, as a share of the box."""


class Crop(ToolStep):
    """Cut to the ear mask's box, without turning. On AMI this is AMIC."""

    needs = "masks"
    tool_key = "mask"
    step: Literal["crop"]
    mask: Name
    """A tool that makes ear masks."""
    margin: Share = 0.05
    """Added on each side, as a share of the box."""


class Align(ToolStep):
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
    fill: Literal["reflect", "black"] = "reflect"
    """Beyond the image's edge: its reflection, or black as in the paper."""


class Occlude(ToolStep):
    """Draw an accessory onto each ear, of a shape that no tool is trained on."""

    needs = "masks"
    tool_key = "mask"
    step: Literal["occlude"]
    mask: Name
    """A tool that makes ear masks."""
    cover: tuple[Share, Share] = (0.05, 0.25)
    """The smallest and largest share of the ear to cover."""
    seed: Seed = 0
    """Another seed draws other accessories."""

    @model_validator(mode="after")
    def _cover_is_a_range(self) -> Self:
        if not 0 < self.cover[0] < self.cover[1] <= 0.5:
            raise ValueError("`cover` must be two rising shares, above 0 and up to 0.5.")
        return self


class Gate(Settings):
    """An image stays as it is unless its mask meets all of these."""

    min_confidence: Share = 0.5
    """The tool's lowest confidence. At a tool's own threshold that is 0.5."""
    min_area: Share = 0.01
    """The smallest share of the image. Smaller accessories do less harm than an inpainting."""
    max_area: Share = 0.35
    """The largest share of the image."""
    max_blobs: PositiveInt = 3
    """The most separate pieces."""


class Restore(ToolStep):
    """What the steps that replace accessories take. No pixel outside the mask changes."""

    needs = "accessory masks"
    tool_key = "mask"
    mask: Name
    """A tool that makes accessory masks."""
    gate: Gate | None = None
    """Restore only where the mask is confident and plausible; `{}` for the defaults."""


class Blank(Restore):
    """Fill with the mean colour of the rest of the image."""

    step: Literal["blank"]


class OpenCv(Restore):
    """Inpaint by Telea's method in OpenCV, which needs no weights."""

    step: Literal["opencv"]
    radius: PositiveInt = 3
    """How many pixels around each are drawn on."""


class Lama(Restore):
    """Inpaint with LaMa, as the de-occlusion paper did."""

    step: Literal["lama"]
    weights: str = _BIG_LAMA
    """A TorchScript file, or its address. Loading one runs code from it."""


class Diffusion(Restore):
    """Inpaint with a diffusion model."""

    step: Literal["diffusion"]
    model: str
    """An `ear_diffusion` tool; or an inpainting pipeline of diffusers', as `hub:<id>` or as a
    folder with a slash in its path."""
    steps: PositiveInt = 4
    """Denoising steps."""
    prompt: str = "a bare human ear"
    """For a pipeline that takes text."""
    seed: Seed = 0
    """Draws the noise."""

    @property
    def is_pipeline(self) -> bool:
        return self.model.startswith(HUB_PREFIX) or "/" in self.model

    @property
    def uses(self) -> Uses:
        return {self.mask: self.needs} | ({} if self.is_pipeline else {self.model: "fillings"})


class OwnStep(Step):
    """Your own step; see docs/own-method.md."""

    step: str
    """A class or function, as `module:name`."""
    mask: Several[Name] = Field(default=[])
    """Tools whose masks it gets."""
    options: dict[str, JsonValue] = Field(default={})
    """Keyword arguments for it."""
    env: Path | None = None
    """A conda environment file to run it in, under `--sdm conda`. It needs Python and NumPy."""
    depends: Several[Path] = Field(default=[])
    """Files and folders whose change reruns it. Its module and `env` count by themselves."""

    @field_validator("step")
    @classmethod
    def _names_code(cls, step: str) -> str:
        if not re.fullmatch(CODE_PATTERN, step) or step.partition(":")[0].endswith(".py"):
            raise ValueError("write a module without .py, a colon and a name, as in my_code:Fill.")
        return step

    @property
    def annotators(self) -> list[str]:
        return self.mask

    @property
    def uses(self) -> Uses:
        return dict.fromkeys(self.mask, "any masks")


class GivenImages(Step):
    """Images that were processed elsewhere. One without a counterpart stays as in `from`."""

    step: Literal["given"]
    folders: dict[Name, Path]
    """By dataset, a folder with the same paths as it has. Only the suffixes may differ."""


GeometryStep = Locate | Crop | Align
RestoringStep = Blank | OpenCv | Lama | Diffusion
BuiltInStep = GeometryStep | Occlude | RestoringStep
AnyCondition = BuiltInStep | OwnStep | GivenImages


def _kind_of_step(given: Any) -> Any:
    step = given.get("step") if isinstance(given, dict) else getattr(given, "step", None)
    return "<module>:<name>" if isinstance(step, str) and ":" in step else step


Condition = Annotated[
    Annotated[Locate, Tag("locate")]
    | Annotated[Crop, Tag("crop")]
    | Annotated[Align, Tag("align")]
    | Annotated[Occlude, Tag("occlude")]
    | Annotated[Blank, Tag("blank")]
    | Annotated[OpenCv, Tag("opencv")]
    | Annotated[Lama, Tag("lama")]
    | Annotated[Diffusion, Tag("diffusion")]
    | Annotated[GivenImages, Tag("given")]
    | Annotated[OwnStep, Tag("<module>:<name>")],
    Discriminator(_kind_of_step),
]
