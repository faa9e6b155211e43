"""DINOv2 (Oquab et al. 2023), through transformers."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import Dinov2Config, Dinov2Model

from auricle.errors import AuricleError
from auricle.models.network import Network, tokens_as_map
from auricle.models.pretrained import from_folder
from auricle.models.weights_io import load_all

# Width, depth, heads.
_SIZES = {
    "dinov2_small": (384, 12, 6),
    "dinov2_base": (768, 12, 12),
    "dinov2_large": (1024, 24, 16),
}
_PATCH = 14
_PRETRAINED_SIDE = 518
_STAGES = 4


class Dinov2(Network):
    """DINOv2 as a `Network`.

    The embedding is the class token beside the mean patch token, as in its linear evaluation.
    """

    backbone: Any

    def __init__(self, name: str, num_classes: int, canvas: tuple[int, int] | None) -> None:
        width, depth, heads = _SIZES[name]
        super().__init__(canvas or (224, 224), 2 * width, num_classes)
        if min(self.canvas) < _PATCH:
            raise AuricleError(f"DINOv2 needs a `canvas` of at least {_PATCH} pixels each way.")
        self.backbone = Dinov2Model(
            Dinov2Config(
                hidden_size=width,
                num_hidden_layers=depth,
                num_attention_heads=heads,
                patch_size=_PATCH,
                image_size=_PRETRAINED_SIDE,
            )
        )

    def embed(self, images: Tensor) -> Tensor:
        tokens = self.backbone(images).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], dim=1)

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        blocks = self.backbone(images, output_hidden_states=True).hidden_states[1:]
        step = len(blocks) // _STAGES
        rows, columns = (side // _PATCH for side in images.shape[2:])
        normed = map(self.backbone.layernorm, blocks[step - 1 :: step])
        return [tokens_as_map(tokens, rows, columns) for tokens in normed]

    def load_backbone(self, folder: Path) -> None:
        load_all(self.backbone, from_folder(Dinov2Model, folder).state_dict(), folder)

    def set_drop_path(self, rate: float) -> None:
        from timm.layers import DropPath

        blocks = self.backbone.encoder.layer
        for number, block in enumerate(blocks):
            block.drop_path = DropPath(rate * number / (len(blocks) - 1))

    def cam_layer(self) -> nn.Module:
        return self.backbone.encoder.layer[-1].norm1

    def as_map(self, activations: Tensor) -> Tensor:
        return tokens_as_map(activations, self.canvas[1] // _PATCH, self.canvas[0] // _PATCH)
