"""Training a recogniser as its recipe says, for identification and verification alike."""

import random
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.losses.distillation import similarity_error
from auricle.losses.own import OwnLoss
from auricle.models import Network
from auricle.models.preprocessing import Preprocessing
from auricle.plug_ins import set_up
from auricle.training.batches import class_batches
from auricle.training.checkpoint import Checkpoint
from auricle.training.depthwise import fast_depthwise
from auricle.training.hooks import Averaging, Board, Freezing, Hook, LossVariables, Validation
from auricle.training.image_cache import ImageCache
from auricle.training.inputs import as_input
from auricle.training.loop import train
from auricle.training.rates import backbone_of, parameter_groups
from auricle.training.token_masking import masking_tokens


@dataclass(frozen=True)
class Validator:
    """Scores a network on validation images."""

    measure: Callable[[nn.Module], Mapping[str, float | None]]
    default_metric: str


def train_recognizer(
    network: Network,
    loss: nn.Module,
    canvases: ImageCache,
    labels: Tensor,
    preprocessing: Preprocessing,
    recipe: Recipe,
    *,
    seed: int,
    checkpoint: Checkpoint | None = None,
    validator: Validator | None = None,
    board: Path | None = None,
    targets: Tensor | None = None,
) -> pd.DataFrame:
    """Train a network in place, and give its learning curve.

    `loss` takes the network's outputs and their labels. `board` is a folder for TensorBoard's
    files, which are written if that is installed. `targets` are a teacher's embeddings.
    """
    device = next(network.parameters()).device
    _require_layers_for_each_setting(network, loss, recipe)
    transform = _transform(recipe) if recipe.transform else None
    growth, has_own_code = _Growth(recipe), bool(recipe.code)
    by_class = partial(class_batches, labels, recipe, seed)

    def objective(batch: Tensor) -> dict[str, Tensor]:
        if has_own_code:  # it may draw from the other generators, and resuming has to be exact
            random.seed(drawn := int(torch.randint(2**31, ())))
            np.random.seed(drawn)
        images = growth.shrunk(canvases[batch])
        inputs = as_input(images, preprocessing, device, recipe.augmentation, transform)
        outputs = network(inputs)
        scalars = loss(outputs, labels[batch])
        if targets is None:
            return scalars
        error = similarity_error(outputs, targets[batch].to(device, non_blocking=True))
        return scalars | {
            "loss": scalars["loss"] + recipe.teacher_weight * error,
            "teacher_error": error,
        }

    faster = fast_depthwise(network) if recipe.fast_depthwise else nullcontext()
    with masking_tokens(network, recipe.token_masking), faster:
        hooks: list[Hook] = [Board(board)] if board and find_spec("tensorboard") else []
        hooks += [LossVariables(loss, device)] if isinstance(loss, OwnLoss) else []
        return train(
            network,
            objective,
            len(labels),
            recipe,
            seed=seed,
            checkpoint=checkpoint,
            loss=loss,
            groups=parameter_groups(network, loss, recipe),
            batches=by_class if recipe.images_per_class else None,
            hooks=[growth, *_hooks(network, recipe, validator), *hooks],
        )


def _require_layers_for_each_setting(network: Network, loss: nn.Module, recipe: Recipe) -> None:
    """What a plan can't tell without building the network and the loss."""
    if {*network.parameters(), *loss.parameters()} - set(backbone_of(network).parameters()):
        return
    for key in ("freeze_epochs", "head_learning_rate"):
        if getattr(recipe, key):
            raise AuricleError(
                f"`{key}` is for the layers after the backbone, but neither the network nor the "
                f"loss has any. Give the recipe a `projection`, or take `{key}` out."
            )


def _hooks(network: Network, recipe: Recipe, validator: Validator | None) -> list[Hook]:
    frozen = [Freezing(backbone_of(network), recipe.freeze_epochs)] if recipe.freeze_epochs else []
    average = [Averaging(network, recipe.average_weights)] if recipe.average_weights else []
    validation = []
    if validator:
        metric = recipe.validation_metric or validator.default_metric
        scored = average[0].averaged if average else network
        validation = [Validation(scored, validator.measure, recipe, metric)]
    # In this order, the best average is what the network ends with.
    return [*frozen, *validation, *average]


class _Growth(Hook):
    """Shrinks the images of all epochs but the last, which makes those quicker."""

    _STRIDE = 32  # of most networks, some of which drop the rows that are left over

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._scale = recipe, 1.0

    def start_epoch(self, epoch: int) -> None:
        ends = [0, self._recipe.epochs - 1]
        self._scale = float(np.interp(epoch, ends, [self._recipe.grow_from, 1]))

    def shrunk(self, canvases: Tensor) -> Tensor:
        if self._scale == 1:
            return canvases
        size = [
            min(side, self._STRIDE * max(1, round(side * self._scale / self._STRIDE)))
            for side in canvases.shape[2:]
        ]
        return F.interpolate(canvases.float(), size, mode="bilinear", antialias=True)


def _transform(recipe: Recipe) -> Callable[[Tensor], Tensor]:
    assert recipe.transform is not None
    own = set_up(recipe.transform, recipe.transform_options)

    def one(image: Tensor) -> Tensor:
        changed = own(image)
        if not isinstance(changed, Tensor) or changed.shape != image.shape:
            raise AuricleError(
                f"{recipe.transform} must return a tensor of its input's shape, "
                f"{tuple(image.shape)}. Set the size with the recipe's `canvas`."
            )
        return changed

    return lambda images: torch.stack([one(image) for image in images])
