"""What a model's name means, as far as it can be told without loading a model library."""

from typing import Annotated

from pydantic import AfterValidator

from auricle.config.base import unknown

VGGS = ("vgg11", "vgg13", "vgg16", "vgg19")
TIMM_PREFIX = "timm:"

# Hugging Face repositories. timm's VGGs are torchvision's ImageNet weights, as safetensors.
HUB_WEIGHTS = {
    **{name: f"timm/{name}_bn.tv_in1k" for name in VGGS},
    **{f"dinov2_{size}": f"facebook/dinov2-{size}" for size in ("small", "base", "large")},
}


def family_of(name: str) -> str:
    if name in VGGS:
        return "vgg"
    if name.startswith(TIMM_PREFIX):
        return "timm"
    if name.startswith("dinov2") and name in HUB_WEIGHTS:
        return "dinov2"
    raise ValueError(unknown("model", name, [*HUB_WEIGHTS, f"{TIMM_PREFIX}<name>"]))


def hub_weights(name: str) -> str:
    """The repository that holds a model's pretrained weights."""
    if name in HUB_WEIGHTS:
        return HUB_WEIGHTS[name]
    tagged = name.removeprefix(TIMM_PREFIX)
    if name.startswith(TIMM_PREFIX) and "." in tagged:
        return f"timm/{tagged}"
    raise ValueError(
        f"'{name}' doesn't say which pretrained weights to take. Name a timm model with its "
        "tag, as in timm:resnet18.a1_in1k, or give its weights under `weights`."
    )


def _checked(name: str) -> str:
    family_of(name)
    return name


ModelName = Annotated[str, AfterValidator(_checked)]
