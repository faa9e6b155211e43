"""Fitting one model on one split, and saving its posteriors for the test pictures."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from auricle.config.jobs import digest
from auricle.config.recipes import Recipe
from auricle.data.image_set import ImageSet
from auricle.models import build_model
from auricle.models.saving import save_model
from auricle.studies.posteriors import Posteriors
from auricle.training.checkpoint import Checkpoint
from auricle.training.inputs import as_input, fit_preprocessing, predict
from auricle.training.loop import train
from auricle.training.probe import fit_probe


def fit_identifier(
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
) -> Posteriors:
    """Writes the model, posteriors.npz, and curve.csv or, for a probe, trials.csv."""
    if recipe.pretrained != (weights is not None):
        raise ValueError("Pass `weights` for every strategy but `scratch`.")
    out.mkdir(parents=True, exist_ok=True)
    classes, numbers = np.unique(split["subject"].to_numpy(str), return_inverse=True)
    tested = (split["role"] == "test").to_numpy()
    pictures = [images[image_id] for image_id in split["id"][~tested]]
    labels = torch.from_numpy(numbers[~tested])

    torch.manual_seed(seed)
    outputs = 0 if recipe.strategy == "probe" else len(classes)
    network = build_model(model, outputs, recipe.canvas, weights).on(device)
    preprocessing = fit_preprocessing(recipe, network, pictures)
    canvases = preprocessing.place(pictures)

    def cross_entropy(batch: Tensor) -> dict[str, Tensor]:
        logits = network(as_input(canvases[batch], preprocessing, device, recipe.augmentation))
        truth = labels[batch].to(device, non_blocking=True)
        accuracy = (logits.argmax(1) == truth).float().mean()
        return {"loss": F.cross_entropy(logits, truth), "accuracy": accuracy}

    if recipe.strategy == "probe":
        network, trials = fit_probe(network, canvases, labels, recipe, preprocessing)
        trials.to_csv(out / "trials.csv", index=False)
    else:
        if recipe.strategy == "feature_extraction":
            network.freeze_backbone()
        if checkpoint:
            checkpoint = checkpoint.of_data(images.fingerprint, digest(split.to_csv()))
        curve = train(network, cross_entropy, len(labels), recipe, seed=seed, checkpoint=checkpoint)
        curve.to_csv(out / "curve.csv", index=False)

    ids = split["id"][tested].to_numpy(str)
    logits = predict(network, [images[image_id] for image_id in ids], preprocessing, device)
    # In single precision, unlikely classes would all tie at zero.
    posteriors = Posteriors(ids, classes, numbers[tested], logits.double().softmax(1).numpy())
    posteriors.save(out)
    save_model(out, network, model, classes.tolist(), preprocessing)
    return posteriors
