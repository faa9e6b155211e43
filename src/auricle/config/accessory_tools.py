"""Settings of the tools that find accessories, and of the one that paints them over."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from auricle.config.base import Name, Seed, Settings, Several, Share, Size
from auricle.config.experiments import Member
from auricle.config.kinds import FittedWith, Library, Reads, Role
from auricle.config.model_names import ModelName
from auricle.config.recipes import Augmentation, Optimization
from auricle.config.tools import (
    FitNeeds,
    Fitted,
    GivenTool,
    SamWeights,
    ToolSettings,
)

Threshold = Annotated[float, Field(gt=0, le=1)]
By8 = Annotated[int, Field(gt=0, multiple_of=8)]
By32 = Annotated[int, Field(gt=0, multiple_of=32)]


class BoxFilter(ToolSettings):
    """Which of a detector's boxes count. Changing these runs no detector again."""

    title = "Accessory boxes"
    finds = "accessory boxes"
    job_stage = "detect"
    threshold: Annotated[Threshold, Role.FILTER] = 0.25
    """The lowest score."""
    max_area: Annotated[Share, Role.FILTER] = 0.3
    """The largest share of the image."""


class ZeroShot(BoxFilter):
    """Accessory boxes from OWL-ViT or Grounding DINO."""

    code = "auricle.tools.accessories.zero_shot:load"
    kind: Literal["zero_shot"]
    threshold: Annotated[Threshold, Role.FILTER] = 0.008
    """The lowest score. OWL-ViT's are this low on close-ups; Grounding DINO needs about 0.3."""
    weights: Annotated[str, Role.WEIGHTS] = "hub:google/owlvit-base-patch32"
    """An OWL-ViT model, or a Grounding DINO such as `hub:IDEA-Research/grounding-dino-base`."""
    prompts: Annotated[Several[str], Field(min_length=1)] = Field(
        default=["a diamond earring", "a hoop earring", "a wireless earbud"]
    )
    """What to look for."""
    rivals: Several[str] = Field(default=["skin", "an ear"])
    """A box that one of these fits better is dropped."""
    text_threshold: Share = 0.0
    """The lowest score that a box needs for some word of the prompts."""
    square: By32 = 384
    """The side of the grey square that the image is shown on. OWL-ViT was trained at 768."""
    scale: Threshold = 0.85
    """The share of that side which the image takes."""
    bfloat16: bool = False
    """Run OWL-ViT in bfloat16 on a CPU that has it. That is faster, and moves its scores a
    little."""


class GivenAccessoryBoxes(GivenTool, BoxFilter):
    """Your own boxes in YOLO's format, for `raw` images: a `.txt` file beside each image, or
    at its place under `labels/` instead of `images/`. An image without one is unoccluded."""

    reads_label_files = True
    code = "auricle.tools.accessories.given:load_boxes"
    kind: Literal["given_accessory_boxes"]
    max_area: Annotated[Share, Role.FILTER] = 1.0
    """The largest share of the image; by default any box counts."""


def label_folders(images: Path) -> list[Path]:
    """Where YOLO's labels for a folder of images may lie, in the order that they count."""
    before, found, after = f"{images.absolute().as_posix()}/".rpartition("/images/")
    return [Path(f"{before}/labels/{after}"), images] if found else [images]


class Learner(Fitted):
    """What the tools take that learn from a teacher, and from accessories drawn onto ears."""

    title = "Tools that learn accessories"
    samples_note = (
        "{composites} composites, and from other tools' annotations in {offered} images: "
        "{adorned} with an accessory and {bare} unoccluded"
    )
    teacher: Annotated[Name, FittedWith()]
    """A tool that finds the same kind of thing."""
    min_confidence: Share = 0.55
    """Its less confident annotations are not learned from."""
    bare_by: Annotated[Name | None, FittedWith("accessories")] = None
    """A quicker tool that finds accessories, to pick further unoccluded images."""
    bare_pictures: PositiveInt = 3000
    """How many it picks from, in each set of `fit_on`."""
    composites: NonNegativeInt = 2000
    """How many images to make from the unoccluded ones. A quarter stay unoccluded."""
    ears: Annotated[Name | None, FittedWith("masks")] = None
    """A tool that makes ear masks, to place the composites."""
    augmentation: Augmentation = Augmentation(
        min_area=0.8, rotation=15, crop=0.2, blur_chance=0.2, blur_radius=1, noise=0.03, hue=0.02
    )
    """Boxes and masks move with their images."""

    @model_validator(mode="after")
    def _composites_need_ears(self) -> Self:
        if self.composites and self.ears is None:
            raise ValueError("name an ear-mask tool as `ears`, or set `composites: 0`.")
        return self

    @property
    def fit_needs(self) -> FitNeeds:
        more = (self.bare_by, self.bare_pictures) if self.bare_by else None
        return FitNeeds(self.teacher, self.ears if self.composites else None, more_by=more)


class Yolo(Learner, BoxFilter):
    """Accessory boxes from YOLOv10. It needs the extra `yolo`, which is under the AGPL."""

    fit_stage = "fit_detector"
    saves_a_model_name = False
    library = Library(
        "yolo", "ultralytics", "`pip install ultralytics-opencv-headless` (it is under the AGPL)"
    )
    code = "auricle.tools.accessories.yolo:YoloDetector"
    fit_code = "auricle.tools.accessories.yolo:fit_yolo"
    kind: Literal["yolo"]
    size: Literal["n", "s", "m", "b", "l", "x"] = "n"
    """The network."""
    weights: Annotated[str | None, Role.WEIGHTS] = None
    """A file of ultralytics' to start from, or its address. No code in it is run."""
    canvas: tuple[By32, By32] = (96, 128)
    """Width and height of its input, in multiples of 32."""
    training: Optimization = Optimization(
        epochs=8,
        batch_size=32,
        optimizer="adamw",
        learning_rate=3e-3,
        weight_decay=0.01,
        schedule="cosine",
        warmup_epochs=0.5,
        clip_norm=10,
    )
    """How it trains."""


class AccessoryMasks(ToolSettings):
    """What both makers of accessory masks take."""

    title = "Accessory masks"
    finds = "accessory masks"
    job_stage = "mask"
    working_size: Annotated[PositiveInt, Role.POSTPROCESSING] = 256
    """The longer side at which masks are tidied. At a small image's own, a stud would vanish."""
    dilation: Annotated[NonNegativeInt, Role.POSTPROCESSING] = 0
    """Pixels, at that size, that the mask grows by in the end."""


class DetectAndSegment(AccessoryMasks, SamWeights):
    """Accessory masks as published: SAM 2 on the detectors' boxes. It takes seconds an image on
    a CPU."""

    job_stage = "segment"
    code = "auricle.tools.accessories.detect_and_segment:load"
    kind: Literal["detect_and_segment"]
    detectors: Annotated[Several[Name], Field(min_length=1), Reads("accessory boxes")]
    """Tools that find accessory boxes."""
    erosion: NonNegativeInt = 1
    """How often the union is eroded by 3×3 pixels."""
    median: Literal[1, 3, 5, 7, 9] = 5
    """The width of the median filter after that."""
    find_ear: bool = False
    """Where it finds something, also find the ear. A step's `guard` then goes by its outline, and
    a box is dropped if its mask lies off the ear, or covers it while another's doesn't."""


class FastMasker(Learner, AccessoryMasks):
    """Accessory masks from a small network, at milliseconds an image."""

    fit_stage = "fit_masker"
    code = "auricle.tools.accessories.fast_masker:FastMasks"
    fit_code = "auricle.tools.accessories.fast_masker:fit_fast_masker"
    kind: Literal["fast_masker"]
    threshold: Annotated[float, Field(gt=0, lt=1), Role.POSTPROCESSING] = 0.5
    """A blob counts if some pixel of it is this probable. Changing it trains nothing again."""
    model: Annotated[ModelName, Role.NETWORK] = "timm:resnet18.a1_in1k"
    """The encoder."""
    pretrained: bool = True
    """Start the encoder from pretrained weights."""
    canvas: Size = (64, 96)
    """Width and height of its input."""
    training: Optimization = Optimization(
        epochs=4,
        batch_size=32,
        optimizer="adamw",
        learning_rate=2e-3,
        weight_decay=0.01,
        schedule="cosine",
        warmup_epochs=0.3,
    )
    """How it trains."""


class GivenAccessoryMasks(GivenTool):
    """Your own accessory masks of `raw` images. They follow them through crops and turns."""

    finds = "accessory masks"
    follows_steps = True
    code = "auricle.tools.accessories.given:load_masks"
    kind: Literal["given_accessory_masks"]
    column: str = "accessory_mask"
    """The manifest's column of mask files, which are brighter on the accessory than elsewhere."""


class Identity(Settings):
    """A loss on the cosine between the restored and the true ear, as a frozen identity network
    embeds them. That network is trained on the first dataset in `fit_on`. It must differ from every
    model that is evaluated, or the results would flatter the inpainter."""

    model: ModelName
    """As in a grid."""
    recipe: Name
    """A name from `recipes`, with `fit: stretch`, and `classes: subject` unless sides are known."""
    seed: Seed = 0
    """The recogniser's."""
    weight: PositiveFloat = 0.1
    """Beside the denoising loss."""


class EarDiffusion(Fitted):
    """A small diffusion model that fills holes in ears, for `step: diffusion`."""

    finds = "inpaintings"
    fit_stage = "fit_inpainter"
    fit_code = "auricle.tools.accessories.ear_diffusion:fit_ear_diffusion"
    kind: Literal["ear_diffusion"]
    bare_by: Annotated[Name, FittedWith("accessories")]
    """A tool that finds accessories. Only the images that it finds unoccluded are trained on."""
    canvas: tuple[By8, By8] = (48, 64)
    """Width and height that it works at, in multiples of 8."""
    width: By8 = 32
    """Channels of the U-Net's first level; the other two have twice as many."""
    training: Optimization = Optimization(
        epochs=10,
        batch_size=32,
        optimizer="adamw",
        learning_rate=2e-3,
        schedule="cosine",
        warmup_epochs=0.3,
        clip_norm=1,
    )
    """How it trains."""
    identity: Annotated[Identity | None, Role.REFERENCE] = None
    """An identity loss."""

    @property
    def fit_needs(self) -> FitNeeds:
        if (loss := self.identity) is None:
            return FitNeeds(unoccluded_by=self.bare_by)
        network = Member(model=loss.model, recipe=loss.recipe)
        return FitNeeds(unoccluded_by=self.bare_by, identity=(network, loss.seed, loss.weight))
