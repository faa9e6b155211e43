"""Training an embedding network (Arun et al. 2025), and embedding with it."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from auricle.config.metrics import VERIFICATION_METRICS
from auricle.config.recipes import Recipe
from auricle.data.external import EMBEDDINGS
from auricle.data.image_set import ImageSet
from auricle.errors import AuricleError
from auricle.losses import build_loss
from auricle.metrics.verification import Metrics, score
from auricle.models.preprocessing import Preprocessing
from auricle.models.saving import save_model
from auricle.plan.jobs import digest
from auricle.progress import with_progress
from auricle.studies.divergence import is_clearly_worse, write_curve
from auricle.studies.identities import has_both_kinds_of_pair, identities
from auricle.training.checkpoint import Checkpoint
from auricle.training.image_cache import ImageCache, shared_file
from auricle.training.inputs import INFERENCE_BATCH, load_predictor, predict, starting_network
from auricle.training.recognizers import Validator, train_recognizer

log = logging.getLogger(__name__)

_MOST_PAIRED = 2000  # training images


class ValidationSet(NamedTuple):
    """The images of other people that a network is scored on while it trains."""

    images: ImageSet
    members: pd.DataFrame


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
    validation: ValidationSet | None = None,
    board: Path | None = None,
    start: Path | None = None,
    targets: Path | None = None,
) -> None:
    """Train on the images that `members` lists. Writes the model and curve.csv.

    `cache` is a folder in which jobs share large training sets, and `board` one for TensorBoard.
    A recipe with `validate_every` needs `validation`. `start` is the folder of its `start_from`,
    and `targets` has its teacher's embeddings of these images.
    """
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    arrays = [images[image_id] for image_id in members["id"]]
    network, preprocessing = starting_network(model, recipe, 0, arrays, weights, start)
    network.on(device)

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
        if recipe.augmentation and recipe.classes == "ear":  # a mirror looks like another class
            recipe = recipe.model_copy(update={"augmentation": recipe.augmentation.without_flip()})
        if recipe.validate_every and not validation:
            raise ValueError("Pass `validation` for a recipe with `validate_every`.")
        checkpoint = checkpoint and checkpoint.of_data(images.fingerprint, digest(numbers.tolist()))
        curve = train_recognizer(
            network,
            loss,
            canvases,
            labels,
            preprocessing,
            recipe,
            seed=seed,
            checkpoint=checkpoint,
            validator=validation and _validator(validation, recipe, preprocessing, device),
            board=board,
            targets=torch.from_numpy(np.load(targets / EMBEDDINGS)) if targets else None,
        )
        notes = {}
        if "accuracy" not in curve and _got_worse(curve):  # then only pairs tell if it is at chance
            sample = members.sort_values("subject", kind="stable")[:_MOST_PAIRED]
            if has_both_kinds_of_pair(identities(sample, recipe.classes)):
                pairs = _validator(ValidationSet(images, sample), recipe, preprocessing, device)
                notes["training_auc"] = pairs.measure(network)["auc"] or 0.0
        write_curve(curve, out, **notes)
    save_model(out, network, model, [], preprocessing)


def _got_worse(curve: pd.DataFrame) -> bool:
    initial_loss = curve.attrs["initial_loss"]
    return initial_loss is not None and is_clearly_worse(curve["loss"].iloc[-1], initial_loss)


def _validator(
    validation: ValidationSet, recipe: Recipe, preprocessing: Preprocessing, device: torch.device
) -> Validator:
    """All pairs, under the protocol of the recipe's `classes`."""
    arrays = [validation.images[image_id] for image_id in validation.members["id"]]
    labels = identities(validation.members, recipe.classes).factorize()[0]

    def measure(network: Any) -> Metrics:
        embeddings = predict(network.embed, arrays, preprocessing, device).numpy()
        metrics = score(embeddings, labels, threads=torch.get_num_threads())
        return {name: metrics[name] for name in VERIFICATION_METRICS}

    return Validator(measure, "auc")


def embed(
    fitted: Path, images: ImageSet, ids: list[str], device: torch.device
) -> NDArray[np.float32]:
    """Embed images with the model saved in `fitted`. The shape is ids × embedding width."""
    predictor = load_predictor(fitted, device)
    batches = [ids[at : at + INFERENCE_BATCH] for at in range(0, len(ids), INFERENCE_BATCH)]
    embeddings = [
        predictor([images[image_id] for image_id in batch])
        for batch in with_progress(batches, "Embedding")
    ]
    return torch.cat(embeddings).numpy()
