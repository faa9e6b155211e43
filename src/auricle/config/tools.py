"""Settings of tools, and of those among them that find sides, ear masks or ear boxes."""

from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, PositiveInt, model_validator

from auricle.config.base import Name, Seed, Several, Share, Size
from auricle.config.experiments import Member
from auricle.config.kinds import AnnotationKind, FittedWith, Need, Operation, Role
from auricle.config.model_names import ModelName
from auricle.config.recipes import Augmentation, Optimization

_EITHER = {
    "accessories": ["accessory boxes", "accessory masks"],
    "any masks": ["masks", "accessory masks"],
}


class ToolSettings(Operation):
    """What every tool says about itself."""

    tag_key = "kind"
    job_stage = "annotate"
    finds: ClassVar[AnnotationKind]
    code: ClassVar[str]  # the function that loads it, as `module:name`
    works_in_batches: ClassVar[bool] = False  # with a network that takes many images at once
    kind: str = ""

    @property
    def network(self) -> tuple[str, bool] | None:
        """The model that it is built on, and whether that starts from pretrained weights."""
        models = self.values_of(Role.NETWORK).values()
        return next(((model, getattr(self, "pretrained", False)) for model in models), None)

    @property
    def has_model(self) -> bool:
        """Whether it runs from a folder of the store: a fitted model, or weights."""
        return isinstance(self, Fitted) or bool(self.weights_source)

    def meets(self, need: Need) -> bool:
        """Whether it finds what another tool or a step needs."""
        return self.finds in _EITHER.get(need, [need])


class GivenTool(ToolSettings):
    """A tool that only reads users' own files."""

    job_stage = "adopt_annotations"
    follows_steps: ClassVar[bool] = False  # if not, it annotates only `raw` images
    reads_label_files: ClassVar[bool] = False  # YOLO's, which no manifest names

    @property
    def export_obstacle(self) -> str | None:
        return "reads files that come with a dataset"


class FitNeeds(NamedTuple):
    """What a tool is fitted with, besides the images of `fit_on`. Tools are given by name."""

    teacher: str | None = None  # its annotations are the labels
    ears: str | None = None  # its masks come with the images
    unoccluded_by: str | None = None  # only the images that it finds unoccluded are taken
    more_by: tuple[str, int] | None = None  # a quicker tool, and how many more images it labels
    identity: tuple[Member, int, float] | None = None  # a loss's network, its seed and its weight


class Fitted(ToolSettings):
    """What every fitted tool takes."""

    title = "Fitted tools"
    works_in_batches = True
    fit_stage: ClassVar[str] = "fit"
    fit_code: ClassVar[str]  # the function that fits it, as `module:name`
    samples_note: ClassVar[str] = ""  # for the report, filled from the counts in lessons.json
    reads_columns: ClassVar[tuple[str, ...]] = ("subject", "side")  # of the manifest, in fitting
    saves_a_model_name: ClassVar[bool] = True  # from which loading builds its network
    fit_on: Annotated[Several[str], Field(min_length=1), Role.REFERENCE]
    """Datasets, or parts such as `earvn:train`."""
    condition: Annotated[Name, Role.REFERENCE] = "raw"
    """The condition that their images are taken in."""
    pictures: PositiveInt = 200
    """How many to take from each, spread evenly over its subjects."""
    seed: Seed = 0
    """Draws the images, and seeds the fit."""

    @property
    def fit_needs(self) -> FitNeeds:
        return FitNeeds()


class MirrorProbe(Fitted):
    """Sides, from how an image's frozen features differ from its mirror's. Put your own images
    in `fit_on` too: it adapts to those of unknown side."""

    finds = "sides"
    pretrained: ClassVar[bool] = True
    code = "auricle.tools.ears.sides:SideClassifier"
    fit_code = "auricle.tools.ears.sides:fit_sides"
    kind: Literal["mirror_probe"]
    model: Annotated[ModelName, Role.NETWORK] = "dinov2_small"
    """The frozen backbone."""
    stage: int = -1
    """Which of its stages; negative numbers count from the last."""
    canvas: Size = (56, 84)
    """Width and height of its input."""
    augmentation: Augmentation = Augmentation(rotation=35, crop=0.3, blur_chance=0, noise=0)
    """Draws one more copy of each image. Its flip is ignored."""


class SideNetwork(Fitted):
    """Sides, from a network trained on images and their mirrored copies."""

    finds = "sides"
    code = "auricle.tools.ears.sides:SideClassifier"
    fit_code = "auricle.tools.ears.sides:fit_sides"
    kind: Literal["side_network"]
    model: Annotated[ModelName, Role.NETWORK] = "iresnet100"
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

    title = "SAM 2"
    weights: Annotated[str, Role.WEIGHTS] = "hub:facebook/sam2.1-hiera-tiny"
    """A model for transformers, or one of Meta's `.pt` files for the `sam2` package."""
    architecture: str | None = None
    """With a `.pt` file: the package's config, such as `configs/sam2.1/sam2.1_hiera_l.yaml`."""
    square: Annotated[int, Field(ge=256, le=1024, multiple_of=256)] = 1024
    """The side of SAM 2's input. It was trained at 1024, and is quicker but coarser below that."""
    bfloat16: bool = False
    """Compute in bfloat16 on a CPU that has it. That is faster, and moves the masks' edges a
    little."""

    @model_validator(mode="after")
    def _architecture_with_checkpoint(self) -> Self:
        if self.weights.endswith(".pt") != (self.architecture is not None):
            raise ValueError(
                "a `.pt` file and an `architecture` go together; give both or neither."
            )
        if self.architecture and self.square != 1024:
            raise ValueError("a `.pt` file runs only at its own size; take `square` out.")
        return self

    @property
    def export_obstacle(self) -> str | None:
        return "runs from a pickle" if self.architecture else None


class Sam2(SamWeights):
    """Ear masks from SAM 2 itself, at seconds an image on a CPU."""

    finds = "masks"
    code = "auricle.tools.ears.sam2:load"
    kind: Literal["sam2"]


class Student(Fitted):
    """Ear masks from a small network that learns them from a teacher."""

    finds = "masks"
    code = "auricle.tools.ears.student:StudentMasker"
    fit_code = "auricle.tools.ears.student:fit_student"
    samples_note = "{kept} of its teacher's {offered} masks: the plausible and confident ones"
    kind: Literal["student"]
    teacher: Annotated[Name, FittedWith()] = "sam2"
    """A tool that makes masks. Unless you define it, `sam2` is that kind with its defaults."""
    min_confidence: Share = 0.45
    """The teacher's masks below this are not learned from."""
    model: Annotated[ModelName, Role.NETWORK] = "timm:resnet18.a1_in1k"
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
    def fit_needs(self) -> FitNeeds:
        return FitNeeds(teacher=self.teacher)


class GivenMasks(GivenTool):
    """Your own ear masks, for `raw` images."""

    finds = "masks"
    code = "auricle.tools.ears.given:load_masks"
    kind: Literal["given_masks"]
    column: str = "ear_mask"
    """The manifest's column of mask files, which are brighter on the ear than elsewhere."""


class GivenBoxes(GivenTool):
    """Your own ear boxes, for `raw` images."""

    finds = "boxes"
    code = "auricle.tools.ears.boxes:load_given"
    kind: Literal["given_boxes"]
    columns: tuple[str, str, str, str] = ("left", "top", "right", "bottom")
    """The manifest's columns for these four edges, in pixels of the upright image."""


class Detector(ToolSettings):
    """Ear boxes from a zero-shot detector."""

    finds = "boxes"
    code = "auricle.tools.ears.boxes:load"
    kind: Literal["ear_detector"]
    weights: Annotated[str, Role.WEIGHTS] = "hub:google/owlvit-base-patch32"
    """An OWL-ViT model, or a Grounding DINO such as `hub:IDEA-Research/grounding-dino-base`."""
    prompt: str = "a human ear"
    """What to look for."""
    threshold: Share = 0.1
    """The lowest score that counts as an ear."""
    scales: Annotated[Several[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1)] = Field(
        default=[1.0, 0.35]
    )
    """Shares of a grey square that the image is shown at. Close-ups need a small one."""


class EarLocator(Fitted):
    """Ear boxes from a small network that learns them from a teacher. It also tells an ear's
    side, if some of the photos that it is fitted on have one."""

    finds = "boxes"
    code = "auricle.tools.ears.locator:EarFinder"
    fit_code = "auricle.tools.ears.locator:fit_locator"
    samples_note = "the {kept} of {offered} photos in which its teacher found an ear"
    kind: Literal["ear_locator"]
    teacher: Annotated[Name, FittedWith()]
    """A tool that finds boxes."""
    threshold: Annotated[Share, Role.POSTPROCESSING] = 0.6
    """The lowest confidence that counts as an ear."""
    model: Annotated[ModelName, Role.NETWORK] = "timm:resnet18.a1_in1k"
    """A convolutional network of timm's, whose last stage is left out."""
    pretrained: bool = True
    """Start it from pretrained weights."""
    canvas: Size = (320, 320)
    """Photos are shrunk to fit this. An ear should then be at least 20 pixels high."""
    training: Optimization = Optimization(
        epochs=120,
        batch_size=16,
        optimizer="adamw",
        learning_rate=2e-3,
        weight_decay=0.01,
        schedule="cosine",
        warmup_epochs=3,
    )
    """How it trains. Each epoch shows one new view of each photo."""
    augmentation: Augmentation = Augmentation(
        blur_chance=0.2, blur_radius=2, noise=0.08, brightness=0.5, saturation=0.6
    )
    """Only its changes of colour count. Scales, turns and backgrounds are always varied."""

    @property
    def fit_needs(self) -> FitNeeds:
        return FitNeeds(teacher=self.teacher)
