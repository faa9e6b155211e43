"""A light decoder over a backbone's stages, giving one logit for each pixel."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from auricle.models.network import Network

_STAGES = 4


class Segmenter(Network):
    """Gives mask logits of shape batch × 1 × height × width, at its input's size."""

    def __init__(self, base: Network, width: int = 48) -> None:
        super().__init__(base.canvas, width, 0)
        self.backbone: Network = base
        self.arguments = {"width": width}
        self.pixel_mean, self.pixel_std = base.pixel_mean, base.pixel_std
        with torch.no_grad():
            maps = base.eval().feature_maps(torch.zeros(1, *base.input_size))[-_STAGES:]
        self.laterals = nn.ModuleList(nn.Conv2d(each.shape[1], width, 1) for each in maps)
        self.refiners = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU()
            )
            for _ in maps
        )
        self.head = nn.Conv2d(width, 1, 1)

    def forward(self, images: Tensor) -> Tensor:
        maps = self.backbone.feature_maps(images)[-_STAGES:]
        merged = None
        for stage in reversed(range(len(maps))):
            features = self.laterals[stage](maps[stage])
            if merged is not None:
                features = features + F.interpolate(merged, features.shape[2:], mode="bilinear")
            merged = self.refiners[stage](features)
        return F.interpolate(self.head(merged), images.shape[2:], mode="bilinear")
