"""What a model's name means, as far as it can be told without loading a model library."""

import re
from collections.abc import Mapping
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from auricle.config.base import unknown

VGGS = ("vgg11", "vgg13", "vgg16", "vgg19")
PAPER_VITS = tuple(
    f"vit_{size}_p{patch}_s{stride}"
    for size in "tsbl"
    for patch in (16, 28, 56)
    for stride in (patch // 2, patch)
)
IRESNETS = ("iresnet18", "iresnet50", "iresnet100")
DESCRIPTORS = {
    "lbp": "LBP",
    "hog": "HOG",
    "colour_histogram": "Colour histogram",
    "colour_histogram_16": "16-bin colour histogram",
    "colour_histogram_32": "32-bin colour histogram",
}
TIMM_PREFIX = "timm:"
HUB_PREFIX = "hub:"
GIVEN_PREFIX = "given:"
VGG_CANVAS = (133, 190)
VIT_SIDE = 112
CODE_PATTERN = r"[^\W\d]\w*(\.[^\W\d]\w*)*:[^\W\d]\w*"  # module:name

# Those that name files must not come from an exported folder either.
_OUR_OPTIONS = (
    "checkpoint_path",
    "cache_dir",
    "num_classes",
    "features_only",
    "in_chans",
    "img_size",
)

# Hugging Face repositories. timm's VGGs are torchvision's ImageNet weights, as safetensors.
HUB_WEIGHTS = {
    **{name: f"timm/{name}_bn.tv_in1k" for name in VGGS},
    **{f"dinov2_{size}": f"facebook/dinov2-{size}" for size in ("small", "base", "large")},
}


class VitName(NamedTuple):
    """The parts of a name such as `vit_t_p28_s14`. Patch and stride are in pixels."""

    size: str
    patch: int
    stride: int

    @property
    def tokens(self) -> int:
        return ((VIT_SIDE - self.patch) // self.stride + 1) ** 2

    def __str__(self) -> str:
        return f"vit_{self.size}_p{self.patch}_s{self.stride}"


def parse_vit(name: str) -> VitName | None:
    """The parts of a ViT's name, or None for any other name."""
    match = re.fullmatch(r"vit_([tsbl])_p([1-9]\d*)_s([1-9]\d*)", name)
    return VitName(match[1], int(match[2]), int(match[3])) if match else None


def family_of(name: str) -> str:
    """The family that builds a model, such as `vit` or `timm`. A bad name raises ValueError."""
    if vit := parse_vit(name):
        if not vit.stride <= vit.patch <= VIT_SIDE or (VIT_SIDE - vit.patch) % vit.stride:
            raise ValueError(
                f"the patches of '{name}' would leave pixels out. The stride must be at most the "
                f"patch, and divide {VIT_SIDE} minus the patch, as in vit_t_p28_s14."
            )
        return "vit"
    if name in IRESNETS:
        return "iresnet"
    if name in VGGS:
        return "vgg"
    if name in DESCRIPTORS:
        return "descriptor"
    if name.startswith(TIMM_PREFIX):
        return "timm"
    if name.startswith("dinov2") and name in HUB_WEIGHTS:
        return "dinov2"
    if re.fullmatch(CODE_PATTERN, name) and not name.startswith(GIVEN_PREFIX):
        return "own"
    raise ValueError(
        unknown(
            "model",
            name,
            [
                *HUB_WEIGHTS,
                *IRESNETS,
                *DESCRIPTORS,
                "vit_t_p28_s14",
                "timm:<name>",
                "<module>:<name>",
            ],
        )
    )


def revision_of(name: str) -> int:
    """How often a model's training has been corrected. It enters the keys of those trainings.

    The ViTs' first correction starts their patch projection with a spread of 0.02.
    """
    return 1 if parse_vit(name) else 0


def is_given(name: str) -> bool:
    """Whether a model's name stands for embeddings that were computed elsewhere."""
    return name.startswith(GIVEN_PREFIX)


def is_own(name: str) -> bool:
    """Whether a model's name is a user's own network, given as `module:name`."""
    return not is_given(name) and family_of(name) == "own"


def is_built_in(name: str) -> bool:
    """Whether building a model runs only auricle and its libraries, with no download."""
    try:
        return not is_own(name) and re.fullmatch(r"(timm:)?[\w.-]+", name) is not None
    except ValueError:
        return False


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
    if not is_given(name):
        family_of(name)
    return name


ModelName = Annotated[str, AfterValidator(_checked)]


def model_title(model: str) -> str:
    """What the report calls a model."""
    if vit := parse_vit(model):
        return f"ViT-{vit.size.upper()} p{vit.patch} s{vit.stride}"
    if model in DESCRIPTORS:
        return DESCRIPTORS[model]
    return f"VGG-{model[3:]}" if model in VGGS else model.removeprefix(TIMM_PREFIX)


def checked_code(reference: str) -> str:
    """A `module:name`, or an error that says how to write one."""
    if not re.fullmatch(CODE_PATTERN, reference) or reference.partition(":")[0].endswith(".py"):
        raise ValueError("write a module without .py, a colon and a name, as in my_code:Fill.")
    return reference


Code = Annotated[str, AfterValidator(checked_code)]


def refused_option(model: str, options: Mapping[str, object]) -> str | None:
    """Why a model can't take these `model_options`, or None if it can."""
    if not options or (family := family_of(model)) == "own":
        return None
    if family != "timm":
        return f"`model_options` are for timm's models and your own, and {model} is neither."
    taken = (name for name in options if name in _OUR_OPTIONS or name.startswith("pretrained"))
    return next(
        (f"auricle sets timm's `{name}` itself; take it out of `model_options`." for name in taken),
        None,
    )
