"""Settings of conditions. Each is one step from `raw` or from another condition."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    PositiveInt,
    model_validator,
)

from auricle.config.base import Name, Seed, Settings, Several, Share
from auricle.config.kinds import Library, Operation, Reads, Role, Uses
from auricle.config.model_names import HUB_PREFIX, Code
from auricle.config.yaml_files import Options

_OWN = "<module>:<name>"
_Tiles = Annotated[int, Field(ge=1, le=64)]
_BIG_LAMA = (
    "https://github.com/enesmsahin/simple-lama-inpainting/releases/download/v0.1.0/big-lama.pt"
)
# For a default address whose file is a program. Keys hold the address as it is, without this.
KNOWN_CHECKSUMS = {_BIG_LAMA: "7ba7aa7ac37a4d41fdbbeba3a2af7ead18058552997e3a3cd1a3b2210c9e6b4c"}


class Step(Operation):
    """What every condition takes."""

    tag_key = "step"
    title = "Conditions"
    job_stage = "transform"
    # What the report shows of it: images before and after, its tool's annotations, or its masks.
    sheet: ClassVar[Literal["before_after", "annotations", "restoration"]] = "before_after"
    moves_pixels: ClassVar[bool] = False  # if so, masks follow by passing through it as grey images
    adds_accessories: ClassVar[bool] = False  # if so, its module's `added_mask` says where
    step: str = ""
    source: Annotated[Name, Role.REFERENCE] = Field(default="raw", alias="from")
    """The condition that it starts from."""

    @property
    def label(self) -> str:
        """What the report calls it."""
        return vars(type(self)).get("title") or self.step

    @property
    def model_tool(self) -> str | None:
        """The fitted tool whose network it runs, if any."""
        return None

    @property
    def has_model(self) -> bool:
        """Whether it runs a network."""
        return bool(self.weights_source or self.model_tool)


class BuiltInStep(Step):
    """A step whose code is the module `auricle.steps.<step>`."""

    can_carry_masks: ClassVar[bool] = True  # to where its image's accessories then are

    @property
    def tool(self) -> str | None:
        return next(iter(self.annotators), None)


class GeometryStep(BuiltInStep):
    """A step that cuts or turns an image by where its tool finds the ear."""

    sheet = "annotations"
    moves_pixels = True


class Locate(GeometryStep):
    """Cut the ear out of a photo of a whole head."""

    step: Literal["locate"]
    box: Annotated[Name, Reads("boxes")]
    """A tool that finds boxes."""
    margin: Share = 0.2
    """Added on each side, as a share of the box."""


class Crop(GeometryStep):
    """Cut to the ear mask's box, without turning. On AMI this is AMIC."""

    step: Literal["crop"]
    mask: Annotated[Name, Reads("masks")]
    """A tool that makes ear masks."""
    margin: Share = 0.05
    """Added on each side, as a share of the box."""


class Align(GeometryStep):
    """Turn the ear's long axis upright, then cut to the mask's box."""

    step: Literal["align"]
    mask: Annotated[Name, Reads("masks")]
    """A tool that makes ear masks."""
    chords: PositiveInt = 300
    """How many of the longest chords, among 256 points of the outline, give the axis."""
    margin: Share = 0.05
    """Added on each side, as a share of the box."""
    fill: Literal["reflect", "black"] = "reflect"
    """Beyond the image's edge: its reflection, or black as in the paper."""


class Clahe(BuiltInStep):
    """Equalise the lightness within each tile of the image, with a limit on the contrast."""

    title = "CLAHE"
    step: Literal["clahe"]
    clip_limit: Annotated[float, Field(gt=0, le=256)] = 2.0
    """How many times the contrast may be raised."""
    tiles: tuple[_Tiles, _Tiles] = (4, 4)
    """Tiles across and down, up to 64 each."""


class Occlude(BuiltInStep):
    """Draw an accessory onto each ear, of a shape that no tool is trained on."""

    sheet = "annotations"
    adds_accessories = True
    step: Literal["occlude"]
    mask: Annotated[Name, Reads("masks")]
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

    @property
    def export_obstacle(self) -> str | None:
        return "`step: occlude` is of no use on new images"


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


class Restore(BuiltInStep):
    """What the steps that replace accessories take. No pixel outside the mask changes."""

    title = "Restoring steps"
    sheet = "restoration"
    mask: Annotated[Name, Reads("accessory masks")]
    """A tool that makes accessory masks."""
    gate: Gate | None = None
    """Restore only where the mask is confident and plausible; `{}` for the defaults."""
    guard: bool | None = None
    """Leave alone those pieces of a predicted mask that cover the ear itself. By default, a step
    with a `gate` does."""

    @property
    def guards(self) -> bool:
        """Whether it keeps masks off the ear."""
        return self.gate is not None if self.guard is None else self.guard

    def for_true_masks(self) -> Self:
        """The step for masks that are known to be right, which need no guard."""
        return self.model_copy(update={"guard": False})

    def key_settings(self, *without: Role) -> dict[str, Any]:
        """With `guard` wherever it is on, since stored results without that key had none."""
        settings = super().key_settings(*without)
        settings.pop("guard", None)
        return settings | {"guard": True} if self.guards else settings


class Blank(Restore):
    """Fill with the mean colour of the rest of the image."""

    title = "the mean colour"
    step: Literal["blank"]


class OpenCv(Restore):
    """Inpaint by Telea's method in OpenCV, which needs no weights."""

    title = "OpenCV"
    step: Literal["opencv"]
    radius: PositiveInt = 3
    """How many pixels around each are drawn on."""


class Lama(Restore):
    """Inpaint with LaMa, as the de-occlusion paper did."""

    title = "LaMa"
    job_stage = "inpaint"
    library = Library(
        "lama", "simple_lama_inpainting", "`pip install --no-deps simple-lama-inpainting`"
    )
    step: Literal["lama"]
    weights: Annotated[str, Role.WEIGHTS] = _BIG_LAMA
    """A TorchScript file, or its address. Loading one runs code from it."""
    sha256: Annotated[str | None, Role.REFERENCE, Field(pattern="^[0-9a-fA-F]{64}$")] = None
    """The checksum that the file must have to be loaded. That of the default address is known."""

    @model_validator(mode="before")
    @classmethod
    def _with_known_checksum(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("sha256"):
            return given
        return given | {"sha256": KNOWN_CHECKSUMS.get(str(given.get("weights", _BIG_LAMA)))}

    @property
    def export_obstacle(self) -> str | None:
        return "LaMa's weights are a program"


class Diffusion(Restore):
    """Inpaint with a diffusion model."""

    job_stage = "inpaint"
    step: Literal["diffusion"]
    model: Annotated[str, Role.REFERENCE]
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
    def label(self) -> str:
        return f"diffusion ({self.model})"

    @property
    def weights_source(self) -> str | None:
        return self.model if self.is_pipeline else None

    @property
    def model_tool(self) -> str | None:
        return None if self.is_pipeline else self.model

    @property
    def uses(self) -> Uses:
        return {**super().uses, **({} if self.is_pipeline else {self.model: "inpaintings"})}

    @property
    def export_obstacle(self) -> str | None:
        return f"the pipeline {self.model} names code to load" if self.is_pipeline else None


class OwnStep(Step):
    """Your own step; see docs/own-method.md."""

    job_stage = "own_step"
    step: Code
    """A class or function, as `module:name`."""
    mask: Annotated[Several[Name], Reads("any masks")] = Field(default=[])
    """Tools whose masks it gets."""
    options: Options = Field(default={})
    """Keyword arguments for it."""
    env: Path | None = None
    """A conda environment file to run it in, under `--sdm conda`. It needs Python and NumPy."""
    depends: Several[Path] = Field(default=[])
    """Files and folders whose change reruns it. Its module and `env` count by themselves."""

    @classmethod
    def tag(cls) -> str:
        return _OWN

    @property
    def export_obstacle(self) -> str | None:
        return f"the step {self.step} is code"

    def key_settings(self, *without: Role) -> dict[str, Any]:
        """With its tools' names, since the code finds each mask by its name."""
        return self.changed(omit=["source", "depends", "env"])


class GivenImages(Step):
    """Images that were processed elsewhere. One without a counterpart stays as in `from`."""

    job_stage = "adopt_pictures"
    step: Literal["given"]
    folders: Annotated[dict[Name, Path], Role.REFERENCE]
    """By dataset, a folder with the same paths as it has. Only the suffixes may differ."""

    @property
    def export_obstacle(self) -> str | None:
        return "`step: given` is of no use on new images"
