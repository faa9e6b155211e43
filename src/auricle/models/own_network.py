"""A user's own network, named as `module:name`."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from auricle.errors import AuricleError
from auricle.models.layers import cam_layer_among
from auricle.models.network import IMAGENET_MEAN, IMAGENET_STD, Network
from auricle.models.weights_io import load_all, read_tensors
from auricle.plug_ins import as_users_mistake
from auricle.user_code import find

_SIDE = 112


class OwnNetwork(Network):
    """Wraps the `torch.nn.Module` that a user's `module:name` returns as a `Network`."""

    def __init__(
        self,
        name: str,
        num_classes: int,
        canvas: tuple[int, int] | None,
        options: Mapping[str, Any] = {},
    ) -> None:
        backbone = _build(name, options)
        canvas = canvas or _own_canvas(backbone, name)
        super().__init__(canvas, _embedding_width(backbone, name, canvas), num_classes)
        self.backbone = backbone
        self.memory_format = torch.contiguous_format  # much code calls `view` on feature maps
        self.pixel_mean = _by_channel(getattr(backbone, "pixel_mean", IMAGENET_MEAN), name)
        self.pixel_std = _by_channel(getattr(backbone, "pixel_std", IMAGENET_STD), name)

    def embed(self, images: Tensor) -> Tensor:
        return _features(self.backbone(images.contiguous()), self.backbone.training)

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        own = getattr(self.backbone, "feature_maps", None)
        return own(images.contiguous()) if own else [self.embed(images)[..., None, None]]

    def load_backbone(self, folder: Path) -> None:
        load_all(self.backbone, read_tensors(folder), folder)

    def cam_layer(self) -> nn.Module:
        convolutions: list[nn.Module] = [m for m in self.modules() if isinstance(m, nn.Conv2d)]
        return cam_layer_among(self, convolutions, lambda each: each)


def _build(name: str, options: Mapping[str, Any]) -> nn.Module:
    with as_users_mistake():
        build = find(name)
    try:
        inspect.signature(build).bind(**options)
        backbone = build if isinstance(build, nn.Module) else build(**options)
    except TypeError as error:
        given = "with these `model_options`" if options else "without arguments"
        raise AuricleError(
            f"{name} can't be called {given} ({error}). Name a function of yours that builds the "
            "network, and give its arguments as the recipe's `model_options`."
        ) from error
    if isinstance(build, nn.Module) or not isinstance(backbone, nn.Module):
        raise AuricleError(f"{name} must be a function or class that gives a torch.nn.Module.")
    return backbone.float()  # mixed precision is the recipe's to choose


def _own_canvas(backbone: nn.Module, name: str) -> tuple[int, int]:
    match getattr(backbone, "input_size", _SIDE):
        case int(side):
            return side, side
        case [*_, int(height), int(width)]:
            return width, height
    raise AuricleError(f"The `input_size` of {name} isn't (3, height, width). Set a `canvas`.")


def _by_channel(given: Any, name: str) -> tuple[float, ...]:
    values = torch.as_tensor(given, dtype=torch.float64, device="cpu").flatten().tolist()
    if len(values) not in (1, 3):
        raise AuricleError(f"Give {name} a `pixel_mean` and `pixel_std` of three numbers each.")
    return tuple(values * (3 // len(values)))


def _features(answer: Any, is_training: bool) -> Any:
    """While they train, Inception and the like add their side heads' answers after the main one."""
    answer = answer[0] if is_training and isinstance(answer, tuple | list) else answer
    is_pooled = isinstance(answer, Tensor) and answer.shape[2:] == (1, 1)
    return answer.flatten(1) if is_pooled else answer


@torch.no_grad()
def _embedding_width(backbone: nn.Module, name: str, canvas: tuple[int, int]) -> int:
    shape = (2, 3, canvas[1], canvas[0])
    backbone.eval()
    try:
        answer = _features(backbone(torch.zeros(shape)), is_training=False)
    except Exception as error:  # each library refuses in its own way
        raise AuricleError(
            f"{name} can't take a batch of shape {shape}: {error!r}. Set the recipe's `canvas`, or "
            "give the network an `input_size`."
        ) from error
    if not isinstance(answer, Tensor) or answer.ndim != 2 or len(answer) != 2:
        given = tuple(answer.shape) if isinstance(answer, Tensor) else type(answer).__name__
        raise AuricleError(
            f"{name} answered {shape} with {given}. Wrap it in a module that returns one tensor "
            "of images × features."
        )
    backbone.train()
    return answer.shape[1]
