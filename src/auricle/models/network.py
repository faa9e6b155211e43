"""The few methods that every model offers."""

from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from auricle.errors import AuricleError
from auricle.models.linear import with_fast_linears
from auricle.models.weights_io import load_all, read_tensors

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Network(nn.Module):
    """The base of every model. It gives embeddings if it has no classes, and logits otherwise."""

    backbone: nn.Module  # the part that pretrained weights fill
    memory_format = torch.channels_last
    has_fixed_scale = False  # if so, its input is always normalised by the two below
    resizes_weights = False  # whether `load_backbone` adapts those of another canvas
    pixel_mean: tuple[float, ...] = IMAGENET_MEAN
    pixel_std: tuple[float, ...] = IMAGENET_STD

    def __init__(self, canvas: tuple[int, int], num_features: int, num_classes: int) -> None:
        super().__init__()
        self.canvas = canvas  # width, height
        self.options: dict[str, Any] = {}  # the recipe's `model_options`
        self.num_features = num_features
        self.num_classes = num_classes
        self.classifier = nn.Linear(num_features, num_classes) if num_classes else nn.Identity()
        self._backbone_is_frozen = self._statistics_are_frozen = False

    @property
    def input_size(self) -> tuple[int, int, int]:
        """Channels, height and width, as in timm."""
        return (3, self.canvas[1], self.canvas[0])

    def forward(self, images: Tensor) -> Tensor:
        return self.classifier(self.embed(images))

    def embed(self, images: Tensor) -> Tensor:
        raise NotImplementedError

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        """The backbone's stages from first to last, each as batch × channels × rows × columns."""
        raise NotImplementedError

    def load_backbone(self, folder: Path) -> None:
        """Take pretrained weights from a folder that `fetch_weights` filled."""
        load_all(self, read_tensors(folder), folder, lambda key: key.startswith("classifier."))

    def set_drop_path(self, rate: float) -> None:
        """Skip the last block this often in training, and the earlier ones less often."""
        raise AuricleError("This model has no blocks to skip. Take `drop_path` out of its recipe.")

    def cam_layer(self) -> nn.Module:
        """The last layer whose output still has places, for Grad-CAM."""
        raise NotImplementedError

    def as_map(self, activations: Tensor) -> Tensor:
        """The output of `cam_layer` as batch × channels × rows × columns."""
        return activations

    def on(self, device: torch.device) -> Self:
        """Move to a device, in the memory layout and with the layers that are fastest there."""
        if device.type == "cpu":
            with_fast_linears(self)
        layouts = {each.memory_format for each in self.modules() if isinstance(each, Network)}
        layout = torch.contiguous_format if len(layouts) > 1 else layouts.pop()
        return self.to(device, memory_format=layout)  # type: ignore[call-overload]

    def freeze_backbone(self, statistics: bool = True) -> None:
        """Stop the backbone's weights from learning, and by default BatchNorm's statistics too."""
        self.backbone.requires_grad_(False)
        self._backbone_is_frozen = True
        self._statistics_are_frozen = statistics
        self.train(self.training)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self._backbone_is_frozen:
            self.backbone.eval()
            for layer in () if self._statistics_are_frozen else self.backbone.modules():
                if isinstance(layer, nn.modules.batchnorm._BatchNorm):
                    layer.train(mode)
        return self


def tokens_as_map(tokens: Tensor, rows: int, columns: int) -> Tensor:
    """Lay patch tokens out as an image, without the class or register tokens before them."""
    return tokens[:, -rows * columns :].unflatten(1, (rows, columns)).permute(0, 3, 1, 2)
