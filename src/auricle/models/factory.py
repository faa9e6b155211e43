"""Models by name."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from auricle.config.model_names import (
    HUB_PREFIX,
    TIMM_PREFIX,
    family_of,
    hub_weights,
    refused_option,
)
from auricle.errors import AuricleError
from auricle.models.network import Network

# Module and class. Each library loads only when its family is asked for.
_FAMILIES = {
    "vgg": ("vgg", "Vgg"),
    "vit": ("vit", "Vit"),
    "iresnet": ("iresnet", "IResNet"),
    "timm": ("timm_network", "TimmNetwork"),
    "dinov2": ("dinov2", "Dinov2"),
    "descriptor": ("descriptors", "Descriptor"),
    "own": ("own_network", "OwnNetwork"),
}


def create_model(name: str, num_classes: int = 0, pretrained: bool = False) -> Network:
    """A model that gives embeddings if it has no classes, and logits otherwise.

    `name` is one of `vgg11`, `vgg13`, `vgg16`, `vgg19`, `vit_{t,s,b,l}_p{patch}_s{stride}`,
    `iresnet{18,50,100}`, `dinov2_{small,base,large}`, `timm:<name>`, and your own `module:name`.
    Pretrained weights come from Hugging Face.
    """
    model = build_model(name, num_classes)
    if pretrained:
        # Imported here, so that training needs no library for downloads.
        from auricle.data.download.weights import fetch_weights

        with TemporaryDirectory() as folder:
            fetch_weights(_default_weights(name), Path(folder))
            model.load_backbone(Path(folder))
    return model


def build_model(
    name: str,
    num_classes: int = 0,
    canvas: tuple[int, int] | None = None,
    weights: Path | None = None,
    options: Mapping[str, Any] | None = None,
) -> Network:
    """Build a model by name, for any canvas (width, height), with weights from a local folder.

    `options` are keyword arguments for timm's model or for a user's builder.
    """
    try:
        module, class_name = _FAMILIES[family_of(name)]
    except ValueError as error:
        raise AuricleError(str(error)) from None
    family = getattr(import_module(f"auricle.models.{module}"), class_name)
    if refusal := refused_option(name, options or {}):
        raise AuricleError(refusal)
    model: Network = family(name, num_classes, canvas, *([options] if options else []))
    model.options = dict(options or {})
    if weights is not None:
        model.load_backbone(weights)
    return model


def _default_weights(name: str) -> str:
    if name.startswith(TIMM_PREFIX):
        import timm

        if repository := timm.get_pretrained_cfg_value(name.removeprefix(TIMM_PREFIX), "hf_hub_id"):
            return f"{HUB_PREFIX}{repository}"
    try:
        return HUB_PREFIX + hub_weights(name)
    except ValueError:
        raise AuricleError(f"{name} has no pretrained weights. Use pretrained=False.") from None
