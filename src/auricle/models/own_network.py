"""A user's own network, named as `module:name`."""

from pathlib import Path

import torch
from torch import Tensor, nn

from auricle.errors import AuricleError
from auricle.models.network import IMAGENET_MEAN, IMAGENET_STD, Network
from auricle.models.state import load_all, read_tensors
from auricle.user_code import UserCodeError, find

_SIDE = 112


class OwnNetwork(Network):
    """Wraps the `torch.nn.Module` that a user's `module:name` returns as a `Network`."""

    def __init__(self, name: str, num_classes: int, canvas: tuple[int, int] | None) -> None:
        try:
            backbone = find(name)()
        except UserCodeError as error:
            raise AuricleError(str(error)) from None
        if not isinstance(backbone, nn.Module):
            raise AuricleError(
                f"{name} gave a {type(backbone).__name__}. Return a torch.nn.Module."
            )
        height, width = getattr(backbone, "input_size", (3, _SIDE, _SIDE))[-2:]
        canvas = canvas or (width, height)
        super().__init__(canvas, _embedding_width(backbone, name, canvas), num_classes)
        self.backbone = backbone
        self.memory_format = torch.contiguous_format  # much code calls `view` on feature maps
        self.pixel_mean = tuple(getattr(backbone, "pixel_mean", IMAGENET_MEAN))
        self.pixel_std = tuple(getattr(backbone, "pixel_std", IMAGENET_STD))

    def embed(self, images: Tensor) -> Tensor:
        return self.backbone(images.contiguous())

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        own = getattr(self.backbone, "feature_maps", None)
        return own(images.contiguous()) if own else [self.embed(images)[..., None, None]]

    def load_backbone(self, folder: Path) -> None:
        load_all(self.backbone, read_tensors(folder), folder)

    def cam_layer(self) -> nn.Module:
        convolutions = [each for each in self.backbone.modules() if isinstance(each, nn.Conv2d)]
        if not convolutions:
            raise AuricleError("Grad-CAM needs a convolution. Take this network out of `gradcam`.")
        return convolutions[-1]


@torch.no_grad()
def _embedding_width(backbone: nn.Module, name: str, canvas: tuple[int, int]) -> int:
    shape = (2, 3, canvas[1], canvas[0])
    try:
        answer = backbone.eval()(torch.zeros(shape))
    except (RuntimeError, AssertionError, ValueError) as error:
        raise AuricleError(
            f"{name} can't take a batch of shape {shape}: {error}. Set the recipe's `canvas`, or "
            "give the network an `input_size`."
        ) from error
    if not isinstance(answer, Tensor) or answer.ndim != 2 or len(answer) != 2:
        given = tuple(answer.shape) if isinstance(answer, Tensor) else type(answer).__name__
        raise AuricleError(f"{name} answered {shape} with {given}. Return images × features.")
    backbone.train()
    return answer.shape[1]
