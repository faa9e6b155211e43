"""Settings of tools, and of those among them that find sides, ear masks or ear boxes."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from auricle.config.base import Name, Seed, Settings, Several, Share, Size
from auricle.config.model_names import ModelName
from auricle.config.recipes import Augmentation, Optimization

AnnotationKind = Literal[
    "sides", "masks", "boxes", "accessory boxes", "accessory masks", "fillings"
]
Need = AnnotationKind | Literal["accessories", "any masks"]
Uses = Mapping[str, Need]  # by a tool's name

_EITHER = {
    "accessories": ["accessory boxes", "accessory masks"],
    "any masks": ["masks", "accessory masks"],
}


class ToolSettings(Settings):
    finds: ClassVar[AnnotationKind]

    @property
    def uses(self) -> Uses:
        return {}

    def meets(self, need: Need) -> bool:
        return self.finds in _EITHER.get(need, [need])


class Fitted(ToolSettings):
    """What every fitted tool takes."""

    fit_on: Annotated[Several[str], Field(min_length=1)]
    """Datasets, or parts such as `earvn:train`."""
    condition: Name = "raw"
    """The condition that their images are taken in."""
    pictures: PositiveInt = 200
    """How many to take from each, spread evenly over its subjects."""
    seed: Seed = 0
    """Draws the images, and seeds the fit."""


class MirrorProbe(Fitted):
    """Sides, from how an image's frozen features differ from its mirror's. Put your own images
    in `fit_on` too: it adapts to those of unknown side."""

    finds: ClassVar[AnnotationKind] = "sides"
    pretrained: ClassVar[bool] = True
    kind: Literal["mirror_probe"]
    model: ModelName = "dinov2_small"
    """The frozen backbone."""
    stage: int = -1
    """Which of its stages; negative numbers count from the last."""
    canvas: Size = (56, 84)
    """Width and height of its input."""
    augmentation: Augmentation = Augmentation(rotation=35, crop=0.3, blur_chance=0, noise=0)
    """Draws one more copy of each image. Its flip is ignored."""


class SideNetwork(Fitted):
    """Sides, from a network trained on images and their mirrored copies."""

    finds: ClassVar[AnnotationKind] = "sides"
    kind: Literal["side_network"]
    model: ModelName = "iresnet100"
    """The network."""
    pretrained: bool = False
    """Start from pretrained weights."""
    canvas: Size | None = None
    """Width and height of its input; by default the model's own."""
    training: Optimization = Optimization(
        epochs=30, batch_size=32, optimizer="adamw", learning_rate=1e-3, schedule="cosine"
    )
    """How it trains."""
    augmentation: Augmentation = Augmentation(rotation=30, crop=0.5)
    """Its flip is ignored, since every image is also shown mirrored."""


class SamWeights(ToolSettings):
    """What the tools that run SAM 2 take."""

    weights: str = "hub:facebook/sam2.1-hiera-tiny"
    """A model for transformers, or one of Meta's `.pt` files for the `sam2` package."""
    architecture: str | None = None
    """With a `.pt` file: the package's config, such as `configs/sam2.1/sam2.1_hiera_l.yaml`."""

    @model_validator(mode="after")
    def _architecture_with_checkpoint(self) -> Self:
        if self.weights.endswith(".pt") != (self.architecture is not None):
            raise ValueError(
                "a `.pt` file and an `architecture` go together; give both or neither."
            )
        return self


class Sam2(SamWeights):
    """Ear masks from SAM 2 itself, at seconds an image on a CPU."""

    finds: ClassVar[AnnotationKind] = "masks"
    kind: Literal["sam2"]


class Student(Fitted):
    """Ear masks from a small network that learns them from a teacher."""

    finds: ClassVar[AnnotationKind] = "masks"
    kind: Literal["student"]
    teacher: Name = "sam2"
    """A tool that makes masks. Unless you define it, `sam2` is that kind with its defaults."""
    min_confidence: Share = 0.45
    """The teacher's masks below this are not learned from."""
    model: ModelName = "timm:resnet18.a1_in1k"
    """The encoder."""
    pretrained: bool = True
    """Start the encoder from pretrained weights."""
    canvas: Size = (96, 128)
    """Width and height of its input."""
    training: Optimization = Optimization(
        epochs=40,
        batch_size=16,
        optimizer="adamw",
        learning_rate=2e-3,
        weight_decay=0.01,
        schedule="cosine",
        warmup_epochs=2,
    )
    """How it trains."""
    augmentation: Augmentation = Augmentation(
        rotation=40, crop=0.35, blur_chance=0.2, blur_radius=2, noise=0.05, brightness=0.4
    )
    """Masks move with their images."""

    @property
    def uses(self) -> Uses:
        return {self.teacher: "masks"}


class GivenMasks(ToolSettings):
    """Your own ear masks, for `raw` images."""

    finds: ClassVar[AnnotationKind] = "masks"
    kind: Literal["given_masks"]
    column: str = "ear_mask"
    """The manifest's column of mask files, which are brighter on the ear than elsewhere."""


class GivenBoxes(ToolSettings):
    """Your own ear boxes, for `raw` images."""

    finds: ClassVar[AnnotationKind] = "boxes"
    kind: Literal["given_boxes"]
    columns: tuple[str, str, str, str] = ("left", "top", "right", "bottom")
    """The manifest's columns for these four edges, in pixels of the upright image."""


class Detector(ToolSettings):
    """Ear boxes from a zero-shot detector."""

    finds: ClassVar[AnnotationKind] = "boxes"
    kind: Literal["ear_detector"]
    weights: str = "hub:google/owlvit-base-patch32"
    """An OWL-ViT model, or a Grounding DINO such as `hub:IDEA-Research/grounding-dino-base`."""
    prompt: str = "a human ear"
    """What to look for."""
    threshold: Share = 0.1
    """The lowest score that counts as an ear."""
    scales: Annotated[Several[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1)] = Field(
        default=[1.0, 0.35]
    )
    """Shares of a grey square that the image is shown at. Close-ups need a small one."""


FittedTool = MirrorProbe | SideNetwork | Student
GeometryTool = FittedTool | Sam2 | GivenMasks | GivenBoxes | Detector
