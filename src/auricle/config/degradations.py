"""Settings of the steps that spoil images on purpose, for robustness curves and controls."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from auricle.config.base import Seed, Share
from auricle.config.conditions import BuiltInStep


class Degradation(BuiltInStep):
    """What the steps for robustness share. The report draws a curve over their conditions."""

    title = "Degradations"
    axis: ClassVar[str]  # the field that the curve runs over
    unit: ClassVar[str]
    lower_is_worse: ClassVar[bool] = False

    @property
    def level(self) -> float:
        return getattr(self, self.axis)

    @property
    def severity(self) -> float:
        return -self.level if self.lower_is_worse else self.level


class LowResolution(Degradation):
    """Shrink each image, and enlarge it again. One that is smaller already stays as it is."""

    title = "Low resolution"
    axis, unit, lower_is_worse = "height", "Height in pixels", True
    step: Literal["low_resolution"]
    height: PositiveInt
    """The height that it is shrunk to, in pixels."""


class Blur(Degradation):
    """Blur with a Gaussian."""

    title = "Blur"
    axis, unit = "sigma", "Standard deviation, as a share of the height"
    step: Literal["blur"]
    sigma: Annotated[float, Field(gt=0, le=0.25)]
    """Its standard deviation, as a share of the image's height."""


class Noise(Degradation):
    """Add Gaussian noise to each channel of each pixel."""

    title = "Noise"
    axis, unit = "sigma", "Standard deviation, in levels of 255"
    step: Literal["noise"]
    sigma: Annotated[float, Field(gt=0, le=255)]
    """Its standard deviation, in levels of 255."""
    seed: Seed = 0
    """Another seed draws other noise."""


class Jpeg(Degradation):
    """Save as JPEG, and read again."""

    title = "JPEG"
    axis, unit, lower_is_worse = "quality", "Quality", True
    step: Literal["jpeg"]
    quality: Annotated[int, Field(ge=1, le=100)]
    """As in libjpeg."""


class Rotate(Degradation):
    """Turn each image by a random angle. Beyond its edge, it is reflected."""

    title = "Rotation"
    axis, unit = "degrees", "Largest turn, in degrees"
    can_carry_masks = False
    step: Literal["rotate"]
    degrees: Annotated[float, Field(gt=0, le=180)]
    """The largest turn either way. One angle for all would leave each pair lined up."""
    seed: Seed = 0
    """Another seed draws other angles."""


class HideEar(BuiltInStep):
    """A control: cover the ear with a grey box. What a model then scores comes from hair, skin
    and light."""

    title = "The ear hidden"
    step: Literal["hide_ear"]
    box: tuple[Share, Share, Share, Share] = (0.15, 0.1, 0.85, 0.9)
    """Its left, top, right and bottom, as shares of the image. It is the same for all, since a
    fitted one would give the ear's shape away."""

    @model_validator(mode="after")
    def _has_an_area(self) -> Self:
        if self.box[0] >= self.box[2] or self.box[1] >= self.box[3]:
            raise ValueError("`box` must be left, top, right and bottom, in that order.")
        return self
