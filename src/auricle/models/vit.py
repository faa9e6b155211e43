"""InsightFace's ViTs with overlapping patches (Arun et al. 2025, section IV)."""

from functools import partial

import torch
from timm.layers import DropPath, trunc_normal_
from timm.models.vision_transformer import Block
from torch import Tensor, nn

from auricle.config.model_names import VIT_SIDE, parse_vit
from auricle.errors import AuricleError
from auricle.models.linear import linear
from auricle.models.network import Network, tokens_as_map
from auricle.models.token_masking import TokenMasking

# Width, depth, and the last block's drop-path rate.
_SIZES = {"t": (256, 12, 0.1), "s": (512, 12, 0.05), "b": (512, 24, 0.05), "l": (768, 24, 0.05)}
_HEADS = 8
_EMBEDDING = 512
_STAGES = 4
_batch_norm = partial(nn.BatchNorm1d, eps=2e-5)


class Vit(Network):
    """A vision transformer whose patches overlap if the stride is less than the patch."""

    pixel_mean = pixel_std = (0.5, 0.5, 0.5)

    def __init__(self, name: str, num_classes: int, canvas: tuple[int, int] | None) -> None:
        super().__init__(canvas or (VIT_SIDE, VIT_SIDE), _EMBEDDING, num_classes)
        vit = parse_vit(name)
        assert vit is not None
        if any(side < vit.patch or (side - vit.patch) % vit.stride for side in self.canvas):
            raise AuricleError(
                f"The patches of {name} don't tile a canvas of {self.canvas}. "
                "Leave `canvas` out, or make each side the patch plus a multiple of the stride."
            )
        width, depth, drop_path = _SIZES[vit.size]
        columns, rows = ((side - vit.patch) // vit.stride + 1 for side in self.canvas)
        self._grid = (rows, columns)
        self._blocks = [
            Block(width, _HEADS, act_layer=nn.ReLU6, drop_path=drop_path * number / (depth - 1))
            for number in range(depth)
        ]
        self.backbone: nn.Sequential = nn.Sequential(
            _Tokens(vit.patch, vit.stride, rows * columns, width),
            *self._blocks,
            nn.LayerNorm(width),
        )
        self.neck = nn.Sequential(
            nn.Flatten(),
            nn.Linear(rows * columns * width, width, bias=False),
            _batch_norm(width),
            nn.Linear(width, _EMBEDDING, bias=False),
            _batch_norm(_EMBEDDING),
        )
        self.width = width
        self.masking: TokenMasking | None = None
        self.apply(_initialize)

    def embed(self, images: Tensor) -> Tensor:
        if self.training and self.masking:
            patches, *blocks = self.backbone
            tokens = self.masking(patches(images), blocks)
        else:
            tokens = self.backbone(images)
        # The sum over all tokens is too long for half precision.
        with torch.autocast(tokens.device.type, enabled=False):
            return self.neck(tokens.float())

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        maps, tokens = [], self.backbone[0](images)
        for block in self._blocks:
            tokens = block(tokens)
            maps.append(self.as_map(tokens))
        step = len(maps) // _STAGES
        return maps[step - 1 :: step]

    def set_drop_path(self, rate: float) -> None:
        for number, block in enumerate(self._blocks):
            block.drop_path1 = block.drop_path2 = DropPath(rate * number / (len(self._blocks) - 1))

    def cam_layer(self) -> nn.Module:
        return self.backbone

    def as_map(self, activations: Tensor) -> Tensor:
        return tokens_as_map(activations, *self._grid)


class _Tokens(nn.Module):
    def __init__(self, patch: int, stride: int, count: int, width: int) -> None:
        super().__init__()
        self._patch, self._stride = patch, stride
        self.projection = nn.Conv2d(3, width, patch, stride)
        self.positions = nn.Parameter(trunc_normal_(torch.empty(count, width), std=0.02))

    def forward(self, images: Tensor) -> Tensor:
        # The convolution as one matrix product, which is faster for such large kernels.
        rows = images.movedim(1, -1).unfold(1, self._patch, self._stride)
        patches = rows.unfold(2, self._patch, self._stride).movedim(3, -1).flatten(3).flatten(1, 2)
        kernels = self.projection.weight.movedim(1, -1).flatten(1)
        return linear(patches, kernels, self.projection.bias) + self.positions


def _initialize(layer: nn.Module) -> None:
    if isinstance(layer, nn.Linear | nn.Conv2d):  # the patch projection too, whatever its size
        trunc_normal_(layer.weight, std=0.02)
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)
