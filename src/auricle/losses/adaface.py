"""AdaFace (Kim et al. 2022)."""

import math

import torch
from torch import Tensor

from auricle.config.losses import AdaFace
from auricle.losses.margin import MarginSoftmax, angles_of

_MOMENTUM = 0.01
_EPSILON = 1e-3


class Loss(MarginSoftmax):
    """Takes an embedding's length for its image's quality, and spares poor images that are hard."""

    settings: AdaFace
    lengths: Tensor  # their running mean and standard deviation

    def __init__(self, classes: int, width: int, settings: AdaFace) -> None:
        super().__init__(classes, width, settings)
        self.register_buffer("lengths", torch.zeros(2))

    def with_margin(self, cosines: Tensor, embeddings: Tensor) -> Tensor:
        lengths = embeddings.detach().norm(dim=1, keepdim=True)
        batch = torch.stack([lengths.mean(), lengths.std()])
        # The first batch starts them. A fixed start would take thousands of steps to forget.
        self.lengths = torch.where(self.lengths[0] > 0, self.lengths.lerp(batch, _MOMENTUM), batch)
        mean, spread = self.lengths
        quality = (self.settings.h * (lengths - mean) / (spread + _EPSILON)).clamp(-1, 1)
        margin = self.settings.margin
        angles = (angles_of(cosines) - margin * quality).clamp(_EPSILON, math.pi - _EPSILON)
        return angles.cos() - margin * (1 + quality)
