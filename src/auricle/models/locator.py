"""A small network that finds one ear in a photo, and tells its side."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from auricle.errors import AuricleError
from auricle.models.network import Network

STRIDE = 8
_CLOSE_UP = 0.35  # the second size at which a photo is looked at
_USUAL_SIDE = 32.0  # of a box, in pixels


class Cells(NamedTuple):
    """What each cell of the image says. All are batch × cells, and in pixels."""

    logits: Tensor  # of an ear's centre lying here
    boxes: Tensor  # × 4: left, top, right and bottom
    left: Tensor  # the logit of a left ear
    centres: Tensor  # cells × 2


class Locator(Network):
    """Gives batch × 6: the best box's left, top, right and bottom edges as shares of the input,
    its confidence, and the probability of a left ear. That is 0.5 unless it `knows_sides`."""

    def __init__(self, base: Network, width: int = 64, knows_sides: int = 1) -> None:
        super().__init__(base.canvas, width, 0)
        self.arguments = {"width": width, "knows_sides": knows_sides}
        self.pixel_mean, self.pixel_std = base.pixel_mean, base.pixel_std
        self.backbone = base.backbone
        stages = list(getattr(self.backbone, "feature_info", []))
        self._stages = [n for n, s in enumerate(stages) if s["reduction"] in (STRIDE, 2 * STRIDE)]
        if len(self._stages) != 2 or not hasattr(self.backbone, "prune_intermediate_layers"):
            raise AuricleError("Give the ear locator a convolutional `model` of timm's.")
        # The last stage holds most of the weights, and is too coarse for an ear.
        self.backbone.prune_intermediate_layers(self._stages)  # type: ignore[operator]
        self.laterals = nn.ModuleList(
            nn.Conv2d(stages[n]["num_chs"], width, 1) for n in self._stages
        )
        self.head = nn.Sequential(
            nn.Conv2d(width, width, 3, padding=1, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(),
            nn.Conv2d(width, 6, 1),
        )

    def cells(self, images: Tensor) -> Cells:
        maps = self.backbone.forward_intermediates(  # type: ignore[operator]
            images, indices=self._stages, stop_early=True, intermediates_only=True
        )
        fine, coarse = (lateral(each) for lateral, each in zip(self.laterals, maps, strict=True))
        found = self.head(fine + F.interpolate(coarse, fine.shape[2:], mode="bilinear")).float()
        across, down = (torch.arange(n, device=images.device) + 0.5 for n in fine.shape[:1:-1])
        centres = STRIDE * torch.stack(torch.meshgrid(across, down, indexing="xy"), -1).view(-1, 2)
        logits, shift, size, left = found.flatten(2).mT.split([1, 2, 2, 1], dim=2)
        middle, half = centres + STRIDE * shift, _USUAL_SIDE / 2 * size.clamp(max=3).exp()
        boxes = torch.cat([middle - half, middle + half], dim=2)
        return Cells(logits[..., 0] - 4, boxes, left[..., 0], centres)  # few cells hold an ear

    def forward(self, images: Tensor) -> Tensor:
        twice = [32 * max(1, round(side * _CLOSE_UP / 16)) for side in images.shape[2:]]
        small = F.avg_pool2d(F.interpolate(images, twice, mode="bilinear"), 2)  # without aliasing
        far, near = self._best(images), self._best(small)
        return torch.where(near[:, 4:5] > far[:, 4:5], near, far)

    def _best(self, images: Tensor) -> Tensor:
        """The mean answer of the surest cells within the surest cell's box."""
        logits, boxes, left, centres = self.cells(images)
        confidence, best = logits.sigmoid().max(1, keepdim=True)
        box = boxes.gather(1, best[..., None].expand(-1, 1, 4))
        is_inside = ((centres >= box[..., :2]) & (centres <= box[..., 2:])).all(2)
        is_best = torch.arange(logits.shape[1], device=best.device) == best
        weights = (logits - 1e4 * ~(is_inside | is_best)).softmax(1)
        height, width = images.shape[2:]
        edges = (weights[..., None] * boxes).sum(1) / boxes.new_tensor([width, height] * 2)
        side = (weights * left).sum(1, keepdim=True) * self.arguments["knows_sides"]
        return torch.cat([edges, confidence, side.sigmoid()], dim=1)
