"""A linear classifier on one stage of a frozen backbone."""

import torch.nn.functional as F
from torch import Tensor, nn

from auricle.models.network import Network


class LinearProbe(Network):
    """A linear classifier on one stage's feature map, pooled to `grid` rows of cells."""

    def __init__(
        self, base: Network, stage: int, grid: int, num_features: int, num_classes: int
    ) -> None:
        super().__init__(base.canvas, num_features, num_classes)
        self.backbone: Network = base
        self.stage, self.grid = stage, grid
        self.arguments = {
            "stage": stage,
            "grid": grid,
            "num_features": num_features,
            "num_classes": num_classes,
        }
        self.probed_map = nn.Identity()

    def embed(self, images: Tensor) -> Tensor:
        return pool_to_grid(self.probed_map(self.feature_maps(images)[self.stage]), self.grid)

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        return self.backbone.feature_maps(images)

    def cam_layer(self) -> nn.Module:
        return self.probed_map


def pool_to_grid(feature_map: Tensor, grid: int) -> Tensor:
    """Unit vectors of a map averaged over `grid` rows of nearly square cells."""
    rows, columns = feature_map.shape[2:]
    grid = min(grid, rows)
    pooled = F.adaptive_avg_pool2d(feature_map, (grid, max(1, round(grid * columns / rows))))
    vectors = pooled.flatten(1)
    # With the length held fixed, gradient times activation is each place's share of a logit.
    return vectors / vectors.detach().norm(dim=1, keepdim=True).clamp(min=1e-12)
