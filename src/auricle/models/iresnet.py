"""InsightFace's IResNet (Deng et al. 2019), which is how we read the papers' "ResNet-100"."""

import math
from itertools import accumulate

from torch import Tensor, nn

from auricle.models.network import Network

_DEPTHS = {"iresnet18": (2, 2, 2, 2), "iresnet50": (3, 4, 14, 3), "iresnet100": (3, 13, 30, 3)}
_WIDTHS = (64, 128, 256, 512)
_EMBEDDING = 512


class IResNet(Network):
    """An IResNet, which embeds images of 112 × 112 pixels by default."""

    pixel_mean = pixel_std = (0.5, 0.5, 0.5)

    def __init__(self, name: str, num_classes: int, canvas: tuple[int, int] | None) -> None:
        super().__init__(canvas or (112, 112), _EMBEDDING, num_classes)
        width = _WIDTHS[0]
        stem = nn.Sequential(_convolution(3, width), nn.BatchNorm2d(width), nn.PReLU(width))
        self.backbone: nn.Sequential = nn.Sequential(stem)
        for depth, wider in zip(_DEPTHS[name], _WIDTHS, strict=True):
            rest = (_Block(wider, wider, 1) for _ in range(depth - 1))
            self.backbone.append(nn.Sequential(_Block(width, wider, 2), *rest))
            width = wider
        places = math.prod(math.ceil(side / 2 ** len(_WIDTHS)) for side in self.canvas)
        self.neck = nn.Sequential(
            nn.BatchNorm2d(width),
            nn.Flatten(),
            nn.Linear(width * places, _EMBEDDING),
            nn.BatchNorm1d(_EMBEDDING),
        )

    def embed(self, images: Tensor) -> Tensor:
        return self.neck(self.backbone(images))

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        return list(accumulate(self.backbone, lambda x, stage: stage(x), initial=images))[1:]

    def cam_layer(self) -> nn.Module:
        return self.backbone


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            nn.BatchNorm2d(inputs),
            _convolution(inputs, outputs),
            nn.BatchNorm2d(outputs),
            nn.PReLU(outputs),
            _convolution(outputs, outputs, stride),
            nn.BatchNorm2d(outputs),
        )
        self.shortcut = nn.Sequential()
        if stride > 1:
            self.shortcut.append(nn.Conv2d(inputs, outputs, 1, stride, bias=False))
            self.shortcut.append(nn.BatchNorm2d(outputs))

    def forward(self, features: Tensor) -> Tensor:
        return self.residual(features) + self.shortcut(features)


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
