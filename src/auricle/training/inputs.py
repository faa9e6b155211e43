"""Batches for a network, for training and for inference."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from auricle.config.recipes import Augmentation, Recipe
from auricle.data.decoding import Pixels
from auricle.models import Network
from auricle.models.preprocessing import Preprocessing, pixel_statistics
from auricle.models.saving import load_model
from auricle.models.starting import exported_network, new_network
from auricle.training.augmentation import augment

INFERENCE_BATCH = 32


def fit_preprocessing(recipe: Recipe, model: Network, training: Sequence[Pixels]) -> Preprocessing:
    """Work out a model's pre-processing from its recipe and its training images."""
    mean, std = pixel_statistics(training)
    fill = mean if recipe.fill == "mean" else tuple(level / 255 for level in recipe.fill)
    if recipe.normalize == "model" or model.has_fixed_scale:
        mean, std = model.pixel_mean, model.pixel_std
    return Preprocessing(canvas=model.canvas, fit=recipe.fit, fill=fill, mean=mean, std=std)


def starting_network(
    model: str,
    recipe: Recipe,
    classes: int,
    training: Sequence[Pixels],
    weights: Path | None,
    start: Path | None,
) -> tuple[Network, Preprocessing]:
    """What a recipe begins with: the exported model in `start`, or else a new network."""
    if start:
        return exported_network(model, recipe, classes, start)
    network = new_network(model, recipe, classes, weights)
    return network, fit_preprocessing(recipe, network, training)


def as_input(
    canvases: Tensor,
    preprocessing: Preprocessing,
    device: torch.device,
    augmentation: Augmentation | None = None,
    transform: Callable[[Tensor], Tensor] | None = None,
) -> Tensor:
    """Turn canvases of bytes into a normalised batch on the device, augmented if asked."""
    images = canvases.to(device, non_blocking=True) / 255
    if augmentation:
        images = augment(images, augmentation, preprocessing.fill)
    if transform:
        images = transform(images)
    return preprocessing.normalize(images).contiguous(memory_format=torch.channels_last)


def input_batches(
    images: Sequence[Pixels], preprocessing: Preprocessing, device: torch.device
) -> Iterator[Tensor]:
    """Yield images of any size as a network's inputs, each batch × 3 × height × width."""
    for start in range(0, len(images), INFERENCE_BATCH):
        canvases = preprocessing.place(images[start : start + INFERENCE_BATCH])
        yield as_input(canvases, preprocessing, device)


@torch.no_grad()
def predict(
    function: Callable[[Tensor], Tensor],
    images: Sequence[Pixels],
    preprocessing: Preprocessing,
    device: torch.device,
) -> Tensor:
    """Apply a network's method to images in batches. The result has a row each, on the CPU."""
    batches = input_batches(images, preprocessing, device)
    return torch.cat([function(batch).cpu() for batch in batches])


def load_predictor(fitted: Path, device: torch.device) -> Callable[[Sequence[Pixels]], Tensor]:
    """A saved model with its pre-processing: images in, outputs out."""
    model, card = load_model(fitted)
    model.on(device)
    return lambda images: predict(model, images, card.preprocessing, device)
