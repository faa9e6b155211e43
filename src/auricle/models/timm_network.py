"""Any model of timm's."""

from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from auricle.config.base import unknown
from auricle.config.model_names import TIMM_PREFIX
from auricle.errors import AuricleError
from auricle.models.network import Network, tokens_as_map
from auricle.models.state import misfit, weights_file


class TimmNetwork(Network):
    """One of timm's models as a `Network`."""

    backbone: Any
    _options: dict[str, Any]

    def __init__(self, name: str, num_classes: int, canvas: tuple[int, int] | None) -> None:
        self._architecture = name.removeprefix(TIMM_PREFIX)
        defaults = _defaults(self._architecture)
        own_canvas = (defaults.input_size[2], defaults.input_size[1])
        canvas = canvas or own_canvas
        self._options = {"img_size": canvas[::-1]} if defaults.fixed_input_size else {}
        backbone = self._create()
        if canvas != own_canvas:
            _require_fit(backbone, name, canvas)
        width = getattr(backbone, "head_hidden_size", backbone.num_features)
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
        try:
            loaded = self._create(pretrained=True, pretrained_cfg_overlay=overlay)
        except (RuntimeError, KeyError) as error:
            raise misfit(folder, str(error)[:200]) from None
        self.backbone.load_state_dict(loaded.state_dict())

    def cam_layer(self) -> nn.Module:
        # Where a class token is pooled, the last block's patch outputs get no gradient.
        blocks = getattr(self.backbone, "blocks", None)
        if getattr(self.backbone, "global_pool", None) == "token" and blocks is not None:
            return getattr(blocks[-1], "norm1", self.last_map)
        return self.last_map

    def as_map(self, activations: Tensor) -> Tensor:
        if activations.ndim == 4:
            channels_first = activations.shape[1] == self.backbone.num_features
            return activations if channels_first else activations.permute(0, 3, 1, 2)
        patches = activations.shape[1] - getattr(self.backbone, "num_prefix_tokens", 0)
        aspect = self.canvas[1] / self.canvas[0]
        divisors = [rows for rows in range(1, patches + 1) if patches % rows == 0]
        rows = min(divisors, key=lambda rows: abs(rows * rows / patches - aspect))
        return tokens_as_map(activations, rows, patches // rows)

    def _create(self, **more: Any) -> Any:
        return timm.create_model(self._architecture, num_classes=0, **self._options, **more)


@torch.no_grad()
def _require_fit(backbone: nn.Module, name: str, canvas: tuple[int, int]) -> None:
    try:
        backbone.eval()(torch.zeros(1, 3, canvas[1], canvas[0]))
    except (AssertionError, RuntimeError) as error:
        raise AuricleError(
            f"{name} can't take a canvas of {canvas} ({error}). Change `canvas`, or leave it out."
        ) from None
    backbone.train()


def _defaults(architecture: str) -> Any:
    if not timm.is_model(architecture):
        raise AuricleError(f"timm has an {unknown('model', architecture, timm.list_models())}")
    try:
        return timm.get_pretrained_cfg(architecture) or timm.models.PretrainedCfg()
    except RuntimeError:
        tagged = timm.list_pretrained(f"{architecture.partition('.')[0]}.*")
        raise AuricleError(f"timm has an {unknown('tag', architecture, tagged)}") from None
