"""Settings of training. The defaults are the ensembles paper's, for AMI from scratch."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from auricle.config.base import Name, Settings, Several, Share, Size, merged
from auricle.config.losses import CosFace as CosFace
from auricle.config.losses import LossChoice
from auricle.config.metrics import ChoiceMetric
from auricle.config.model_names import Code
from auricle.config.yaml_files import Options

Strategy = Literal["scratch", "feature_extraction", "fine_tuning", "probe", "frozen"]
Level = Annotated[int, Field(ge=0, le=255)]
_OVERRIDES = ("per_dataset", "per_model")
_NEEDS = {
    "keep_best": "validate_every",
    "patience": "validate_every",
    "miner_options": "miner",
    "transform_options": "transform",
}


class Augmentation(Settings):
    """Random changes to each training image. Zero turns a step off; for `min_area`, 1 does."""

    chain: Literal["plain", "ensembles"] = "plain"
    """`ensembles` follows the code of that paper's authors. It pastes the scaled image at a random
    offset, crops by the height, blurs as Pillow does, and changes the colours in a random order."""
    min_area: Annotated[float, Field(gt=0, le=1)] = 0.7
    """The image is scaled to between this share of the canvas's area and all of it."""
    rotation: NonNegativeFloat = 45.0
    """The largest turn, in degrees."""
    shear: Share = 0.05
    """The largest horizontal shear, as a share of the width."""
    crop: Annotated[float, Field(ge=0, lt=1)] = 0.1
    """The largest share of the area cropped away, keeping the aspect ratio. In the chain
    `ensembles` it is a share of the height: half from the top, and half from the bottom."""
    fit_canvas: bool = False
    """For `plain`: shrink a turned image until it fits the canvas, so that the turn cuts no corner
    off. Training images are then smaller than test images."""
    blur_chance: Share = 0.5
    """How often the image is blurred."""
    blur_radius: PositiveInt = 3
    """For `plain`: the Gaussian kernel's radius in pixels. Its standard deviation is half that."""
    blur_sigma: Annotated[float, Field(gt=0, le=100)] = 2.0
    """For `ensembles`: the Gaussian's standard deviation in pixels. Pillow calls it the radius."""
    noise: Share = 0.1
    """The largest weight of the Gaussian noise blended in."""
    brightness: Share = 0.2
    """The largest relative change of brightness."""
    contrast: Share = 0.4
    """The largest relative change of contrast."""
    saturation: Share = 0.2
    """The largest relative change of saturation."""
    hue: Annotated[float, Field(ge=0, le=0.5)] = 0.05
    """The largest shift of hue, as a share of the colour circle."""
    flip_chance: Share = 0.5
    """How often the image is mirrored. Never, where each side is a class of its own."""

    @model_validator(mode="after")
    def _settings_suit_the_chain(self) -> Self:
        changed = self.changed()
        if self.chain == "plain" and "blur_sigma" in changed:
            raise ValueError("`blur_sigma` needs `chain: ensembles`; else set `blur_radius`.")
        if self.chain == "ensembles" and "blur_radius" in changed:
            raise ValueError("`chain: ensembles` has no `blur_radius`; set `blur_sigma` instead.")
        if self.chain == "ensembles" and self.fit_canvas:
            raise ValueError("`chain: ensembles` never shrinks an image; take `fit_canvas` out.")
        return self

    def without_flip(self) -> Self:
        return self.model_copy(update={"flip_chance": 0})


class Optimization(Settings):
    """How the training loop runs."""

    epochs: PositiveInt = 500
    """Passes over the training images."""
    batch_size: Annotated[int, Field(ge=2)] = 25
    """Images that pass through the network together."""
    accumulate: PositiveInt = 1
    """Batches whose gradients are averaged for one step. BatchNorm sees one batch at a time."""
    optimizer: Literal["sgd", "adamw"] = "sgd"
    """The optimiser."""
    learning_rate: PositiveFloat = 0.01
    """The schedule's highest rate."""
    momentum: Share = 0.9
    """SGD's momentum."""
    weight_decay: NonNegativeFloat = 0.0
    """Decay of every trained parameter."""
    schedule: Literal["step", "linear", "cosine"] = "step"
    """How the rate falls: in steps, or to zero along a line or a cosine."""
    step_epochs: PositiveInt = 100
    """For `step`: epochs between two falls."""
    step_divisor: Annotated[float, Field(ge=1)] = 2.0
    """For `step`: what each fall divides the rate by."""
    warmup_epochs: NonNegativeFloat = 0.0
    """Epochs over which the rate first rises from zero."""
    clip_norm: PositiveFloat | None = None
    """The largest gradient norm of the network, a loss's class centres aside."""
    drop_last: bool = False
    """Leave out each epoch's last step if it is short."""
    mixed_precision: bool = False
    """Train in 16 bits where that is safe: on a GPU, or on a CPU with the feature `avx512_bf16`.
    Any other CPU keeps single precision."""

    @property
    def step_size(self) -> int:
        """The images in a full step."""
        return self.batch_size * self.accumulate


class Probe(Settings):
    """A ridge classifier on frozen features. Leaving out one training image at a time picks
    the stage, the grid and the penalty, and sets the posteriors' temperature."""

    mirror: bool = True
    """Also fit on a mirrored copy of each image."""
    augmented_copies: NonNegativeInt = 0
    """Also fit on this many copies drawn by the recipe's `augmentation`."""
    same_copies: bool = False
    """Let an image's pixels draw its copies, and not the seed. All seeds then share their
    features, if the recipe's `fill` is a colour."""
    bfloat16: bool = False
    """Compute the features in bfloat16 on a CPU that has it, which is faster."""
    stages: PositiveInt = 3
    """How many of the backbone's last stages to try."""
    grids: Annotated[Several[PositiveInt], Field(min_length=1)] = Field(default=[1, 3, 6, 10])
    """Pooling grids to try, each as the number of cells down the image."""
    penalties: Annotated[Several[PositiveFloat], Field(min_length=1)] = Field(
        default=[0.001, 0.01, 0.1, 1.0]
    )
    """Ridge penalties to try, relative to the features' total variance."""


class Refinement(Settings):
    """What is added to a trained embedding network. Changing it trains nothing again."""

    mirror: bool = True
    """Average each image's embedding with its mirror's. That brings a person's two ears
    together, which suits the protocol `subject` and not `ear`."""
    pictures: PositiveInt = 3000
    """How many training images to take the mean and the whitening from."""
    whitening: Annotated[float, Field(ge=0, lt=1)] = 0.25
    """How far to damp the directions in which one person's images vary. Above 0, those in which
    people differ are favoured too. With 0, embeddings are only centred on the training mean."""
    before_projection: bool = False
    """Embed with the features under the recipe's `projection`, which then serves only in
    training. They are less fitted to the training subjects."""


class Recipe(LossChoice, Optimization):
    """How a model is fitted."""

    strategy: Strategy = "scratch"
    """Train all from random weights; train the head on frozen pretrained weights; train all
    from pretrained weights; in identification fit a `probe`; in verification leave a pretrained
    model `frozen`."""
    start_from: Path | None = None
    """An exported model to begin with, in place of random or pretrained weights. Its projection,
    options, `fit` and normalisation are kept, and by default its canvas."""
    teacher: Path | None = None
    """In verification: an exported model or ensemble, whose similarities are learned as well."""
    teacher_weight: PositiveFloat = 100.0
    """What the mean squared difference from the teacher's cosines counts beside the loss."""
    other_people: bool = False
    """Say that the models of `start_from` and `teacher` were trained on none of the people who are
    tested. It is for an earlier release's export, and for other people with the same ids."""
    model_options: Options = Field(default={})
    """Keyword arguments for timm's model, or for your own builder."""
    canvas: Size | None = None
    """Width and height of the input. By default the model's own; 133×190 for a VGG."""
    fit: Literal["pad", "stretch"] = "pad"
    """Keep the aspect ratio and fill the rest of the canvas, or stretch to it."""
    fill: Literal["mean"] | tuple[Level, Level, Level] = "mean"
    """The canvas's colour: the training images' mean pixel, or red, green and blue."""
    normalize: Literal["data", "model"] = "data"
    """Take the mean and deviation from the training images, or use the model's own."""
    augmentation: Augmentation | None = Augmentation()
    """null for none."""
    transform: Code | None = None
    """Your own augmentation as `module:name`, such as `torchvision.transforms.v2:RandomErasing`.
    It gets each image after `augmentation`, as a tensor of 3 × height × width from 0 to 1."""
    transform_options: Options = Field(default={})
    """Keyword arguments for it."""
    grow_from: Annotated[float, Field(ge=0.25, le=1)] = 1.0
    """The share of the canvas's sides that the first epoch trains at. They grow in steps of 32
    pixels, to their full size in the last epoch. The network must take any size."""
    fast_depthwise: bool = False
    """On a CPU, train depthwise convolutions by a faster way that rounds differently. It suits
    ConvNeXt."""
    images_per_class: Annotated[int, Field(ge=2)] | None = None
    """Fill each batch with this many images of each of some random classes."""
    layer_decay: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Each of the backbone's layers learns at this share of the next one's rate."""
    head_learning_rate: PositiveFloat | None = None
    """The highest rate of the layers after the backbone, and of the loss. By default,
    `learning_rate`."""
    freeze_epochs: NonNegativeInt = 0
    """The first epochs, in which the backbone's weights stay as they are."""
    average_weights: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Validate and keep a moving average of the weights, with this decay for each step."""
    drop_path: Annotated[float, Field(ge=0, lt=1)] | None = None
    """How often the last block is skipped in training; earlier ones less often. For ViTs, DINOv2
    and timm's models. By default, the model's own."""
    label_smoothing: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """In identification: the share of each label that is spread over all classes."""
    validate_every: PositiveInt | None = None
    """Epochs between validations. The last epoch is validated too. Verification scores the
    experiment's `validation` set, and identification holds training images out."""
    validation_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """In identification: the share of each subject's training images that is held out."""
    validation_metric: ChoiceMetric | None = None
    """What `keep_best` and `patience` go by. By default `auc`, or `rank1` in identification."""
    keep_best: bool = False
    """End with the weights of the best validated epoch, and not of the last."""
    patience: PositiveInt | None = None
    """Stop after this many validations without a better one."""
    freeze_statistics: bool = True
    """For `feature_extraction`: also freeze BatchNorm's statistics. The ensembles paper freezes
    only the weights."""
    token_masking: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """For the papers' ViTs: the share of each training image's tokens that skip the blocks."""
    probe: Probe = Probe()
    """For `probe`."""
    classes: Literal["ear", "subject"] = "ear"
    """In verification: train with each side of a person as a class, or with each person."""
    projection: PositiveInt | None = None
    """In verification: end the network in a linear layer of this width, with BatchNorm."""
    refine: Refinement | None = None
    """In verification: mirrored copies, centring and whitening. `{}` takes the defaults."""
    per_dataset: dict[Name, dict[str, Any]] = Field(default={})
    """Values that replace the above on one dataset."""
    per_model: dict[str, dict[str, Any]] = Field(default={})
    """Values that replace all the above for the models whose names match, as `vit_l_*` does.
    Where several patterns match, the last one counts."""

    @model_validator(mode="after")
    def _settings_fit_together(self) -> Self:
        for option, needed in _NEEDS.items():
            if getattr(self, option) and not getattr(self, needed):
                raise ValueError(f"`{option}` does nothing without `{needed}`; set that too.")
        has_projection = self.projection or self.start_from
        if self.refine and self.refine.before_projection and not has_projection:
            raise ValueError("`before_projection` does nothing without `projection`; set that too.")
        each = self.images_per_class
        if each and (self.batch_size % each or self.batch_size == each):
            raise ValueError("make `batch_size` a multiple of `images_per_class`, and larger.")
        return self

    @property
    def code(self) -> list[str]:
        """What it names as `module:name`."""
        return [each for each in (self.loss, self.miner, self.transform) if each and ":" in each]

    @model_validator(mode="after")
    def _copies_need_augmentation(self) -> Self:
        if self.probe.augmented_copies and self.augmentation is None:
            raise ValueError("`probe.augmented_copies` needs an `augmentation`.")
        return self

    @model_validator(mode="after")
    def _strategy_is_clear(self) -> Self:
        for name in _OVERRIDES:
            for values in getattr(self, name).values():
                if fixed := values.keys() & {"strategy", *_OVERRIDES}:
                    key = min(fixed)
                    raise ValueError(f"`{name}` can't change the `{key}`; add another recipe.")
        if self.strategy == "frozen" and self.projection and not self.start_from:
            raise ValueError(
                "`frozen` would leave a `projection` random; use `feature_extraction`."
            )
        return self

    @property
    def pretrained(self) -> bool:
        """Whether it starts from a model's pretrained weights."""
        return self.strategy != "scratch" and not self.start_from

    @property
    def real_strategy(self) -> str:
        """Under the default strategy, a start from an exported model is fine-tuning."""
        return "fine_tuning" if self.start_from and self.strategy == "scratch" else self.strategy

    @property
    def trains(self) -> bool:
        """Whether it runs the training loop."""
        return self.strategy not in ("probe", "frozen")

    def for_training(self) -> "Recipe":
        """What a training's job holds of it. An export counts by its content, not by its path."""
        exports = {key: Path("export") for key in ("start_from", "teacher") if getattr(self, key)}
        return self.model_copy(update={"refine": None, "other_people": False, **exports})

    def on(self, dataset: str, model: str | None = None) -> "Recipe":
        """The recipe as it applies to one dataset and model."""
        values = merged(self.changed(omit=_OVERRIDES), self.per_dataset.get(dataset, {}))
        for pattern, changes in self.per_model.items():
            if model and fnmatchcase(model, pattern):
                values = merged(values, changes)
        return Recipe.model_validate(values)

    def with_settings(self, settings: Mapping[str, Any]) -> "Recipe":
        """The recipe with other values, whose keys may be dotted, as `cosface.margin` is."""
        if not settings:
            return self
        values = self.changed()
        for key, value in settings.items():
            for part in reversed(key.split(".")):
                value = {part: value}
            values = merged(values, value)
        return Recipe.model_validate(values)
