"""The method of this example's paper."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class TwoCentres(nn.Module):
    """CosFace with two centres for each person, so that each ear can have its own."""

    def __init__(self, num_classes: int, embedding_size: int, scale: float, margin: float) -> None:
        super().__init__()
        self.scale, self.margin = scale, margin
        self.centres = nn.Parameter(torch.randn(2, num_classes, embedding_size) * 0.01)

    def forward(self, embeddings: Tensor, labels: Tensor) -> Tensor:
        cosines = (F.normalize(embeddings) @ F.normalize(self.centres, dim=2).mT).amax(0)
        margins = self.margin * F.one_hot(labels, cosines.shape[1])
        return F.cross_entropy(self.scale * (cosines - margins), labels)
