"""Training an embedding network (Arun et al. 2025), and embedding with it."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from auricle.config.recipes import Recipe
from auricle.data.image_set import ImageSet
from auricle.errors import AuricleError
from auricle.losses import build_loss
from auricle.models import build_model
from auricle.models.projected import Projected
from auricle.models.saving import save_model
from auricle.models.token_masking import masking_tokens
from auricle.plan.jobs import digest
from auricle.studies.identities import identities
from auricle.training.checkpoint import Checkpoint
from auricle.training.image_cache import ImageCache, shared_file
from auricle.training.inputs import as_input, fit_preprocessing, load_predictor
from auricle.training.loop import train

log = logging.getLogger(__name__)


def fit_embedder(
    images: ImageSet,
    members: pd.DataFrame,
    out: Path,
    *,
    model: str,
    recipe: Recipe,
    seed: int,
    device: torch.device,
    weights: Path | None = None,
    checkpoint: Checkpoint | None = None,
    cache: Path | None = None,
) -> None:
    """Train on the images that `members` lists. Writes the model and curve.csv.

    `cache` is a folder in which jobs share large training sets.
    """
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    network = build_model(model, 0, recipe.canvas, weights)
    if recipe.projection:
        network = Projected(network, recipe.projection)
    network.on(device)
    arrays = [images[image_id] for image_id in members["id"]]
    preprocessing = fit_preprocessing(recipe, network, arrays)

    if recipe.strategy == "feature_extraction":
        network.freeze_backbone(recipe.freeze_statistics)
        if not any(parameter.requires_grad for parameter in network.parameters()):
            raise AuricleError(
                f"With its backbone frozen, {model} has nothing to train. Give the recipe a "
                "`projection`, or use `strategy: frozen`."
            )
    if recipe.strategy != "frozen":
        numbers, classes = identities(members, recipe.classes).factorize(sort=True)
        log.info("Training on %d images of %d classes", len(numbers), len(classes))
        labels = torch.tensor(numbers)
        shared = cache and shared_file(cache, images, members["id"], preprocessing)
        canvases = ImageCache(arrays, preprocessing, device, out, shared)
        loss = build_loss(recipe, len(classes), network.num_features).to(device)
        augmentation = recipe.augmentation
        if augmentation and recipe.classes == "ear":  # a mirrored ear looks like another class
            augmentation = augmentation.without_flip()

        def objective(batch: Tensor) -> dict[str, Tensor]:
            inputs = as_input(canvases[batch], preprocessing, device, augmentation)
            return loss(network(inputs), labels[batch])

        checkpoint = checkpoint and checkpoint.of_data(images.fingerprint, digest(numbers.tolist()))
        with masking_tokens(network, recipe.token_masking):
            curve = train(
                network, objective, len(labels), recipe, seed=seed, checkpoint=checkpoint, loss=loss
            )
        curve.to_csv(out / "curve.csv", index=False)
    save_model(out, network, model, [], preprocessing)


def embed(
    fitted: Path, images: ImageSet, ids: list[str], device: torch.device
) -> NDArray[np.float32]:
    """Embed images with the model saved in `fitted`. The shape is ids × embedding width."""
    return load_predictor(fitted, device)([images[image_id] for image_id in ids]).numpy()
