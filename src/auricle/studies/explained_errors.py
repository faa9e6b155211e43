"""An `explain` job: what raised and lowered the scores of a result's worst pairs."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import torch

from auricle.data.image_set import ImageSet, rows_of, write_image_set
from auricle.models.saving import load_model
from auricle.plan.explanations import EXPLAINED_KINDS
from auricle.studies.explaining import WeightedNetwork, embedder, pair_shares, tinted

_PAIRS = 3  # of each kind, as many as a sheet shows


def explain_errors(
    analysis: Path,
    models: Sequence[Path],
    images: Path,
    weights: Sequence[float],
    out: Path,
    device: torch.device,
) -> None:
    """Write an image set in which each pair has both its images, plain and then tinted."""
    shown, members = ImageSet(images), []
    for model, weight in zip(models, weights, strict=True):
        network, card = load_model(model)
        members.append(WeightedNetwork(network.on(device), card.preprocessing, weight))
    file = analysis / "errors.parquet"
    worst = rows_of(pd.read_parquet(file).groupby("kind").head(_PAIRS)) if file.exists() else []
    pictures = []
    for number, error in enumerate(row for row in worst if row["kind"] in EXPLAINED_KINDS):
        pair = [shown[error["image"]], shown[error["other_image"]]]
        first, second = tinted(pair, pair_shares(embedder(members, device), pair))
        row = {"kind": error["kind"], "score": error["score"]}
        for place, pixels in enumerate([pair[0], first, pair[1], second]):
            pictures.append((row | {"id": f"{number}-{place}"}, pixels))
    write_image_set(out, pictures)
