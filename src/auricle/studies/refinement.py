"""Centring and whitening a trained network's embeddings, by its training images."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike, NDArray

from auricle.data.image_set import ImageSet
from auricle.errors import AuricleError
from auricle.models.projected import Projected
from auricle.models.refined import Refined
from auricle.models.saving import load_model, save_model
from auricle.training.inputs import predict


def refine(
    fitted: Path,
    sample: ImageSet,
    out: Path,
    *,
    mirror: bool,
    whitening: float,
    device: torch.device,
    before_projection: bool = False,
) -> None:
    """Fit centring and whitening on a sample of training images, and save the model in `out`."""
    base, card = load_model(fitted)
    if isinstance(base, Refined):  # a frozen export, whose own refinement gives way
        base = base.backbone
    if before_projection:
        if not isinstance(base, Projected):
            raise AuricleError(
                "The model of `start_from` has no projection. Give the recipe a `projection`, or "
                "take `before_projection` out."
            )
        base = base.backbone
    model = Refined(base, mirror).on(device).eval()
    images = [sample[image_id] for image_id in sample.ids]
    embeddings = predict(model.averaged, images, card.preprocessing, device).double().numpy()
    matrix = whitening_matrix(embeddings, sample.manifest["subject"], whitening)
    layer = {"weight": matrix.T, "bias": -embeddings.mean(0) @ matrix}
    model.whitening.load_state_dict({name: torch.tensor(each) for name, each in layer.items()})
    save_model(out, model, card.name, card.classes, card.preprocessing)


def whitening_matrix(
    embeddings: NDArray[np.float64], subjects: ArrayLike, strength: float
) -> NDArray[np.float64]:
    """Fisher's discriminants with a shrunk covariance, as columns. All are kept, with weights."""
    identity = np.eye(embeddings.shape[1])
    if strength == 0:
        return identity
    people = pd.DataFrame(embeddings).groupby(np.asarray(subjects))
    residuals = embeddings - people.transform("mean").to_numpy()
    if people.ngroups < 2 or not residuals.any():
        raise AuricleError(
            "Whitening needs two subjects, and a subject with two different images. "
            "Raise `refine.pictures`, or set `refine.whitening: 0`."
        )
    within = residuals.T @ residuals / len(residuals)
    shrunk = strength * within + (1 - strength) * within.diagonal().mean() * identity
    variances, axes = np.linalg.eigh(shrunk)
    sphering = axes / np.sqrt(variances)
    between, discriminants = np.linalg.eigh(np.cov((people.mean().to_numpy() @ sphering).T))
    # A few people span only a few directions, and say little on where others will differ.
    trust = min(0.5, people.ngroups / len(identity))
    between = between.clip(min=0) + between.mean() / people.ngroups
    return sphering @ discriminants * (between / (1 + between)) ** trust
