"""ArcFace (Deng et al. 2019)."""

import math

import torch
from torch import Tensor

from auricle.losses.margin import MarginSoftmax, angles_of


class Loss(MarginSoftmax):
    """Adds a margin to the angle between an embedding and its class's centre."""

    def with_margin(self, cosines: Tensor, embeddings: Tensor) -> Tensor:
        margin = self.settings.margin
        angles = angles_of(cosines) + margin
        # Past π the cosine rises again, which would reward a worse embedding.
        return torch.where(angles <= math.pi, angles.cos(), cosines - margin * math.sin(margin))
