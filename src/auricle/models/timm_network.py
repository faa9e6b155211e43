"""Any model of timm's."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from auricle.config.base import unknown
from auricle.config.model_names import TIMM_PREFIX
from auricle.errors import AuricleError
from auricle.models.layers import cam_layer_among, watching
from auricle.models.network import Network, tokens_as_map
from auricle.models.weights_io import load_all, misfit, weights_file

Grid = tuple[int, int]  # rows and columns
_MOST_PREFIX_TOKENS = 9


class TimmNetwork(Network):
    """One of timm's models as a `Network`."""

    backbone: Any
    _options: dict[str, Any]

    def __init__(
        self,
        name: str,
        num_classes: int,
        canvas: tuple[int, int] | None,
        options: Mapping[str, Any] = {},
    ) -> None:
        self._architecture = name.removeprefix(TIMM_PREFIX)
        defaults = _defaults(self._architecture)
        own_canvas = (defaults.input_size[2], defaults.input_size[1])
        canvas = canvas or own_canvas
        self._options = {"img_size": canvas[::-1]} if defaults.fixed_input_size else {}
        self.resizes_weights = defaults.fixed_input_size
        backbone = self._create() if canvas == own_canvas else self._create_for(canvas)
        width = getattr(backbone, "head_hidden_size", backbone.num_features)
        if options:
            self._options |= options
            backbone, width = self._create_with_options(canvas)
        super().__init__(canvas, width, num_classes)
        self.backbone = backbone
        self.last_map = nn.Identity()
        self.pixel_mean, self.pixel_std = defaults.mean, defaults.std

    def embed(self, images: Tensor) -> Tensor:
        return self.backbone.forward_head(self.last_map(self.backbone.forward_features(images)))

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        if not hasattr(self.backbone, "forward_intermediates"):
            return [self.as_map(self.backbone.forward_features(images))]
        return self.backbone.forward_intermediates(images, intermediates_only=True)

    def load_backbone(self, folder: Path) -> None:
        # timm's own loader also renames old keys and resamples position embeddings.
        overlay = {"file": str(weights_file(folder)), "custom_load": False}
        tensors: dict[str, Tensor] = {}

        def note(_: nn.Module, given: dict[str, Tensor], prefix: str, *__: object) -> None:
            tensors.update({} if prefix else given)

        def watch(parent: nn.Module, *_: object) -> None:
            parent.register_load_state_dict_pre_hook(note)

        # It also passes over whatever is missing, so we take its tensors and not its model.
        try:
            with nn.modules.module.register_module_module_registration_hook(watch):
                self._create(pretrained=True, pretrained_cfg_overlay=overlay)
        except Exception as error:  # each family's filter fails in its own way
            raise misfit(folder, " ".join(str(error).split())[:200]) from None
        load_all(self.backbone, tensors, folder)

    def set_drop_path(self, rate: float) -> None:
        try:
            rebuilt = self._create(drop_path_rate=rate)
        except TypeError:
            return super().set_drop_path(rate)
        if rate and not any(getattr(layer, "drop_prob", 0) for layer in rebuilt.modules()):
            return super().set_drop_path(rate)  # some take the argument and ignore it
        rebuilt.load_state_dict(self.backbone.state_dict())
        self.backbone = rebuilt

    def cam_layer(self) -> nn.Module:
        # Where a class token is pooled, the last block's patch outputs get no gradient.
        norms = [each for each in self.backbone.modules() if "Norm" in type(each).__name__]
        grids = self._grids
        return cam_layer_among(self, norms, lambda each: self._laid_out(each, grids), self.last_map)

    def as_map(self, activations: Tensor) -> Tensor:
        if (places := self._laid_out(activations, self._grids)) is None:
            raise AuricleError(
                f"The features of {self._architecture} aren't one map of the image, which a linear "
                "probe needs. Choose another model or strategy."
            )
        return places

    def _laid_out(self, activations: Any, grids: list[Grid]) -> Tensor | None:
        """Channels first, channels last or tokens, as batch × channels × rows × columns."""
        shape = tuple(activations.shape) if isinstance(activations, Tensor) else ()
        if len(shape) == 4:
            if shape[2:] in grids and (shape[1:3] not in grids or shape[1] > shape[3]):
                return activations
            return activations.permute(0, 3, 1, 2) if shape[1:3] in grids else None
        # The largest grid that fits, after the class and register tokens.
        for rows, columns in grids if len(shape) == 3 else []:
            if rows * columns > 1 and 0 <= shape[1] - rows * columns <= _MOST_PREFIX_TOKENS:
                return tokens_as_map(activations, rows, columns)
        return None

    @cached_property
    @torch.no_grad()
    def _grids(self) -> list[Grid]:
        """The sizes of its maps, largest first. Merging patches halves one with no convolution."""
        layers = (nn.Conv2d, nn.MaxPool2d, nn.AvgPool2d)
        spatial = [each for each in self.backbone.modules() if isinstance(each, layers)]
        with watching(self, spatial) as (images, outputs):
            if hasattr(self.backbone, "forward_intermediates"):
                maps = self.feature_maps(images)
            else:
                maps = []
                self.embed(images)
        maps = [*maps, *(output for _, output in outputs)]
        grids = {(each.shape[2], each.shape[3]) for each in maps if each.ndim == 4}
        if not hasattr(self.backbone, "forward_intermediates"):
            grids |= {(-(-r // n), -(-c // n)) for r, c in grids for n in (2, 4, 8)}
        return sorted(grids, key=prod, reverse=True)

    def _create(self, **more: Any) -> Any:
        return timm.create_model(self._architecture, num_classes=0, **self._options | more)

    def _create_with_options(self, canvas: tuple[int, int]) -> tuple[Any, int]:
        """With the width of its embedding, which an option such as `global_pool` changes."""
        try:
            backbone = self._create()
            with torch.no_grad():
                _, width = backbone.eval()(torch.zeros(1, 3, canvas[1], canvas[0])).shape
        except Exception as error:  # each family refuses in its own way
            raise AuricleError(
                f"{TIMM_PREFIX}{self._architecture} can't take these `model_options` ({error!r}). "
                "Check them against its class in timm."
            ) from None
        return backbone.train(), width

    def _create_for(self, canvas: tuple[int, int]) -> Any:
        try:
            backbone = self._create()
            with torch.no_grad():
                backbone.eval()(torch.zeros(1, 3, canvas[1], canvas[0]))
        except Exception as error:  # each family refuses in its own way
            width, height = _defaults(self._architecture).input_size[:0:-1]
            raise AuricleError(
                f"{TIMM_PREFIX}{self._architecture} can't take a canvas of {canvas} ({error!r}). "
                f"Change `canvas`, or leave it out for its own {width}×{height}."
            ) from None
        return backbone.train()


def _defaults(architecture: str) -> Any:
    if not timm.is_model(architecture):
        raise AuricleError(f"timm has an {unknown('model', architecture, timm.list_models())}")
    try:
        return timm.get_pretrained_cfg(architecture) or timm.models.PretrainedCfg()
    except RuntimeError:
        tagged = timm.list_pretrained(f"{architecture.partition('.')[0]}.*")
        raise AuricleError(f"timm has an {unknown('tag', architecture, tagged)}") from None
