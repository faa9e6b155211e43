"""A teacher's embeddings of the training images, which its student learns from."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from auricle.data.image_set import ImageSet, Row
from auricle.progress import with_progress
from auricle.recognizer.card import read_card
from auricle.recognizer.ensemble import Ensemble
from auricle.recognizer.inputs import AT_ONCE


def teachers_embeddings(
    teacher: Path, raw: ImageSet, rows: list[Row], device: torch.device, bfloat16: bool
) -> NDArray[np.float32]:
    """Each image passes the exported model's own steps, as it would under `auricle embed`."""
    ensemble = Ensemble(*read_card(teacher), device, bfloat16)
    batches = [rows[start : start + AT_ONCE] for start in range(0, len(rows), AT_ONCE)]
    found = [
        ensemble(batch, [raw[row["id"]] for row in batch])[0]
        for batch in with_progress(batches, "Embedding batches")
    ]
    return np.concatenate(found)
