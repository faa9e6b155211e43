"""Fitting one model on one split, and saving its posteriors for the test images."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from auricle.config.experiments import Split
from auricle.config.model_names import DESCRIPTORS, is_own
from auricle.config.recipes import Probe, Recipe
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet
from auricle.data.splits import split_images
from auricle.data.spreadsheets import write_csv
from auricle.errors import AuricleError
from auricle.models.saving import save_model
from auricle.plan.jobs import digest
from auricle.studies.divergence import write_curve
from auricle.studies.posteriors import HELD_OUT, Posteriors
from auricle.training.checkpoint import Checkpoint
from auricle.training.image_cache import ImageCache, shared_file
from auricle.training.inputs import load_predictor, predict, starting_network
from auricle.training.linear_probe import fit_linear_probe, fit_ridge, probe_predictor
from auricle.training.recognizers import Validator, train_recognizer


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
    board: Path | None = None,
    features: Path | None = None,
    start: Path | None = None,
) -> None:
    """Fit a model on a split's training images. Writes it, and curve.csv or trials.csv.

    With `validate_every` it holds some of them out, and validates on those. `features` is a folder
    in which linear probes share their backbone's features.
    """
    if recipe.pretrained != (weights is not None) and not (is_own(model) or model in DESCRIPTORS):
        raise ValueError("Pass `weights` for every strategy but `scratch`.")
    out.mkdir(parents=True, exist_ok=True)
    identity, split = digest(split.to_csv()), _with_held_out(split, recipe, seed)
    classes, numbers = np.unique(split["subject"].to_numpy(str), return_inverse=True)
    trains = (split["role"] == "train").to_numpy()
    arrays = [images[image_id] for image_id in split["id"][trains]]
    labels = torch.from_numpy(numbers[trains])

    torch.manual_seed(seed)
    outputs = 0 if recipe.strategy == "probe" else len(classes)
    unprojected = recipe.model_copy(update={"projection": None})  # which is for verification
    network, preprocessing = starting_network(model, unprojected, outputs, arrays, weights, start)
    network.on(device)

    def held_out(fitted: Any) -> Posteriors:
        def logits(images: Sequence[Pixels]) -> Tensor:
            return predict(
                lambda x: fitted.classifier(fitted.embed(x)), images, preprocessing, device
            )

        return _posteriors(logits, images, split, "validation")

    if recipe.strategy == "probe":
        network, trials = fit_linear_probe(
            network, preprocessing.place(arrays), labels, recipe, preprocessing, features
        )
        write_csv(trials, out / "trials.csv")
    else:
        shared = cache and shared_file(cache, images, split["id"][trains], preprocessing)
        if recipe.strategy == "feature_extraction":
            network.freeze_backbone(recipe.freeze_statistics)
        validator = Validator(lambda fitted: held_out(fitted).metrics, "rank1")
        curve = train_recognizer(
            network,
            _CrossEntropy(recipe.label_smoothing),
            ImageCache(arrays, preprocessing, device, out, shared),
            labels,
            preprocessing,
            recipe,
            seed=seed,
            checkpoint=checkpoint and checkpoint.of_data(images.fingerprint, identity),
            validator=validator if recipe.validate_every else None,
            board=board,
        )
        write_curve(curve, out)
    save_model(out, network, model, classes.tolist(), preprocessing)


def write_held_out(
    folder: Path,
    images: ImageSet,
    split: pd.DataFrame,
    recipe: Recipe,
    seed: int,
    device: torch.device,
) -> None:
    """Save the answers of the classifier in `folder` on the training images that it held out."""
    split = _with_held_out(split, recipe, seed)
    _posteriors(load_predictor(folder, device), images, split, "validation").save(folder, HELD_OUT)


def _with_held_out(split: pd.DataFrame, recipe: Recipe, seed: int) -> pd.DataFrame:
    """The split with the role `validation` for some training images, if the recipe validates."""
    if not recipe.validate_every:
        return split
    training = split[split["role"] == "train"]
    if round(len(training) * recipe.validation_fraction) < 1 or training["subject"].is_unique:
        raise AuricleError(
            "No training image can be held out, since each subject has to keep one. Add images, "
            "raise `validation_fraction`, or take `validate_every` and `choose` out."
        )
    inner = split_images(training, Split(test_fraction=recipe.validation_fraction), seed)
    is_held_out = split["id"].isin(inner["id"][inner["role"] == "test"])
    return split.assign(role=split["role"].mask(is_held_out, "validation"))


class _CrossEntropy(nn.Module):
    def __init__(self, smoothing: float) -> None:
        super().__init__()
        self._smoothing = smoothing

    def forward(self, logits: Tensor, labels: Tensor) -> dict[str, Tensor]:
        truth = labels.to(logits.device, non_blocking=True)
        loss = F.cross_entropy(logits, truth, label_smoothing=self._smoothing)
        return {"loss": loss, "accuracy": (logits.argmax(1) == truth).float().mean()}


def write_posteriors(
    folder: Path,
    images: ImageSet,
    split: pd.DataFrame,
    device: torch.device,
    recipe: Recipe | None = None,
    features: Path | None = None,
) -> Posteriors:
    """Save the answers of the classifier in `folder` on a split's test images, beside it.

    With its `recipe`, a linear probe finds its backbone's features in the folder `features`.
    """
    if recipe and recipe.strategy == "probe":
        logits = probe_predictor(folder, device, recipe, features)
    else:
        logits = load_predictor(folder, device)
    posteriors = _posteriors(logits, images, split, "test")
    posteriors.save(folder)
    return posteriors


def _posteriors(
    logits: Callable[[Sequence[Pixels]], Tensor], images: ImageSet, split: pd.DataFrame, role: str
) -> Posteriors:
    classes, numbers = np.unique(split["subject"].to_numpy(str), return_inverse=True)
    chosen = (split["role"] == role).to_numpy()
    ids = split["id"][chosen].to_numpy(str)
    # In single precision, unlikely classes would all tie at zero.
    probabilities = logits([images[image_id] for image_id in ids]).double().softmax(1)
    return Posteriors(ids, classes, numbers[chosen], probabilities.numpy())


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
