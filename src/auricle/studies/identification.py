"""Fitting one model on one split, and saving its posteriors for the test images."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from auricle.config.model_names import is_own
from auricle.config.recipes import Probe, Recipe
from auricle.data.image_set import ImageSet
from auricle.models import build_model
from auricle.models.saving import save_model
from auricle.models.token_masking import masking_tokens
from auricle.plan.jobs import digest
from auricle.studies.posteriors import Posteriors
from auricle.training.checkpoint import Checkpoint
from auricle.training.image_cache import ImageCache, shared_file
from auricle.training.inputs import as_input, fit_preprocessing, load_predictor
from auricle.training.linear_probe import fit_linear_probe, fit_ridge
from auricle.training.loop import train


def fit_identifier(
    images: ImageSet, split: pd.DataFrame, out: Path, *, device: torch.device, **more: Any
) -> Posteriors:
    """`fit_classifier`, and then `write_posteriors`."""
    fit_classifier(images, split, out, device=device, **more)
    return write_posteriors(out, images, split, device)


def fit_classifier(
    images: ImageSet,
    split: pd.DataFrame,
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
    """Fit a model on a split's training images. Writes it, and curve.csv or trials.csv."""
    if recipe.pretrained != (weights is not None) and not is_own(model):
        raise ValueError("Pass `weights` for every strategy but `scratch`.")
    out.mkdir(parents=True, exist_ok=True)
    classes, numbers = np.unique(split["subject"].to_numpy(str), return_inverse=True)
    tested = (split["role"] == "test").to_numpy()
    arrays = [images[image_id] for image_id in split["id"][~tested]]
    labels = torch.from_numpy(numbers[~tested])

    torch.manual_seed(seed)
    outputs = 0 if recipe.strategy == "probe" else len(classes)
    network = build_model(model, outputs, recipe.canvas, weights).on(device)
    preprocessing = fit_preprocessing(recipe, network, arrays)

    if recipe.strategy == "probe":
        network, trials = fit_linear_probe(
            network, preprocessing.place(arrays), labels, recipe, preprocessing
        )
        trials.to_csv(out / "trials.csv", index=False)
    else:
        shared = cache and shared_file(cache, images, split["id"][~tested], preprocessing)
        canvases = ImageCache(arrays, preprocessing, device, out, shared)

        def cross_entropy(batch: Tensor) -> dict[str, Tensor]:
            logits = network(as_input(canvases[batch], preprocessing, device, recipe.augmentation))
            truth = labels[batch].to(device, non_blocking=True)
            accuracy = (logits.argmax(1) == truth).float().mean()
            return {"loss": F.cross_entropy(logits, truth), "accuracy": accuracy}

        if recipe.strategy == "feature_extraction":
            network.freeze_backbone(recipe.freeze_statistics)
        if checkpoint:
            checkpoint = checkpoint.of_data(images.fingerprint, digest(split.to_csv()))
        with masking_tokens(network, recipe.token_masking):
            curve = train(
                network, cross_entropy, len(labels), recipe, seed=seed, checkpoint=checkpoint
            )
        curve.to_csv(out / "curve.csv", index=False)
    save_model(out, network, model, classes.tolist(), preprocessing)


def write_posteriors(
    folder: Path, images: ImageSet, split: pd.DataFrame, device: torch.device
) -> Posteriors:
    """Save the answers of the classifier in `folder` on a split's test images, beside it."""
    classes, numbers = np.unique(split["subject"].to_numpy(str), return_inverse=True)
    tested = (split["role"] == "test").to_numpy()
    ids = split["id"][tested].to_numpy(str)
    logits = load_predictor(folder, device)([images[image_id] for image_id in ids])
    # In single precision, unlikely classes would all tie at zero.
    posteriors = Posteriors(ids, classes, numbers[tested], logits.double().softmax(1).numpy())
    posteriors.save(folder)
    return posteriors


def classify_embeddings(embeddings: pd.DataFrame, split: pd.DataFrame, out: Path) -> Posteriors:
    """Fit the linear probe's classifier on embeddings from elsewhere, which are indexed by id."""
    classes, numbers = np.unique(split["subject"].to_numpy(str), return_inverse=True)
    tested = (split["role"] == "test").to_numpy()
    vectors = embeddings.loc[split["id"]].to_numpy()
    known, probes = (F.normalize(torch.tensor(vectors[rows])) for rows in (~tested, tested))
    labels = torch.from_numpy(numbers[~tested])
    ridge = fit_ridge({(0, 1): known}, labels, 1, Probe().penalties)
    logits = F.linear(probes, ridge.weight, ridge.bias)
    ids = split["id"][tested].to_numpy(str)
    posteriors = Posteriors(ids, classes, numbers[tested], logits.double().softmax(1).numpy())
    posteriors.save(out)
    return posteriors
