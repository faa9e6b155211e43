"""Settings of verification's losses."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from auricle.config.base import Settings, Share, unknown
from auricle.config.model_names import Code, checked_code
from auricle.config.yaml_files import Options

SampleRate = Annotated[float, Field(gt=0, le=1)]


class LossSettings(Settings):
    """A loss of verification. `LossChoice` has a field of the loss's name for its settings, and the
    module `auricle.losses.<name>` has its code."""


class MarginLoss(LossSettings):
    """What the margin losses take."""

    scale: PositiveFloat = 64.0
    """What the cosines are multiplied by."""
    margin: Share = 0.4
    """What is taken off the true class's cosine."""
    sample_rate: SampleRate = 1.0
    """Partial FC: the share of class centres used in a step. The batch's own always are."""


class CosFace(MarginLoss):
    """CosFace's settings. The defaults are the overlap paper's."""

    sample_rate: SampleRate = 0.3
    """Partial FC: the share of class centres used in a step. The batch's own always are."""


class ArcFace(MarginLoss):
    """ArcFace's settings."""

    margin: Share = 0.5
    """What is added to the true class's angle, in radians."""


class AdaFace(MarginLoss):
    """AdaFace's settings."""

    margin: Share = 0.4
    """The margin, which an image's quality divides between the angle and the cosine."""
    h: PositiveFloat = 0.333
    """The quality of an embedding that is one standard deviation longer than the mean."""


class LossChoice(Settings):
    """What a recipe says of its loss. Identification always trains with cross-entropy."""

    loss: str = "cosface"
    """`cosface`, `arcface` or `adaface`, whose settings are under the key of that
    name; or any other as `module:name`, as docs/training.md shows."""
    cosface: CosFace = CosFace()
    """For `loss: cosface`."""
    arcface: ArcFace = ArcFace()
    """For `loss: arcface`."""
    adaface: AdaFace = AdaFace()
    """For `loss: adaface`."""
    loss_options: Options = Field(default={})
    """For a `module:name` loss: its keyword arguments."""
    miner: Code | None = None
    """For a `module:name` loss: what picks its pairs or triplets, also as `module:name`."""
    miner_options: Options = Field(default={})
    """Keyword arguments for the miner."""

    @field_validator("loss")
    @classmethod
    def _known_loss(cls, loss: str) -> str:
        if loss not in BUILT_IN_LOSSES and ":" not in loss:
            raise ValueError(unknown("loss", loss, [*BUILT_IN_LOSSES, "<module>:<name>"]))
        return loss if loss in BUILT_IN_LOSSES else checked_code(loss)

    @model_validator(mode="after")
    def _miner_has_a_loss(self) -> Self:
        if self.miner and ":" not in self.loss:
            raise ValueError(f"{self.loss} takes no `miner`; name a loss as `module:name`.")
        return self


BUILT_IN_LOSSES = [
    name
    for name, field in LossChoice.model_fields.items()
    if isinstance(field.default, LossSettings)
]
