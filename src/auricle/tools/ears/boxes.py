"""Where the ear is in a photo of a whole head."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from auricle.config.tools import Detector, GivenBoxes
from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.errors import AuricleError
from auricle.tools.interface import Annotation, Annotator, singly

if TYPE_CHECKING:
    import torch

    from auricle.models.zero_shot import ZeroShotDetector

EDGES = ("left", "top", "right", "bottom")
MIN_SIDE = 4  # pixels


def load(tool: Detector, folder: Path, device: "torch.device") -> Annotator:
    """A zero-shot detector as a tool that finds ear boxes."""
    from auricle.models.zero_shot import ZeroShotDetector

    detector = ZeroShotDetector(folder, device)
    return singly(lambda _, pixels: detect_ear(detector, tool, pixels))


def load_given(tool: GivenBoxes) -> Annotator:
    """The tool that reads ear boxes from the manifest."""
    return singly(partial(given_box, tool))


def detect_ear(detector: "ZeroShotDetector", tool: Detector, pixels: Pixels) -> Annotation:
    """The best box at any of the tool's scales."""
    candidates = [
        (float(score), box.tolist())
        for scale in tool.scales
        for box, score in zip(*detector.detect(pixels, [tool.prompt], scale), strict=True)
        if min(box[2:] - box[:2]) >= MIN_SIDE
    ]
    score, box = max(candidates, default=(0.0, None))
    return box_annotation(box if score >= tool.threshold else None, score)


def given_box(tool: GivenBoxes, row: Row, pixels: Pixels) -> Annotation:
    """The box in an image's row of the manifest, scaled to its decoded size."""
    if missing := [column for column in tool.columns if column.lower() not in row]:
        raise AuricleError(
            f"The manifest has no column '{missing[0]}'. Add it, or set the tool's `columns`."
        )
    values = [row[column.lower()] for column in tool.columns]
    if not any(values):
        return box_annotation(None, 0.0)
    size = np.tile(pixels.shape[1::-1], 2)
    native = np.tile([row["native_width"], row["native_height"]], 2)
    try:
        box = (np.array([float(v.replace(",", ".")) for v in values]) * size / native).clip(0, size)
    except ValueError:
        box = np.zeros(4)
    if not (box[2:] - box[:2] >= MIN_SIDE).all():
        raise AuricleError(
            f"{row['id']}: {values} is no box within its {native[0]}×{native[1]} pixels. "
            "Give the left, top, right and bottom edges in pixels, or leave all four empty."
        )
    return box_annotation(box.tolist(), 1.0)


def box_annotation(box: Sequence[float] | None, confidence: float) -> Annotation:
    """The annotation for an ear's left, top, right and bottom edges, or for no ear."""
    edges = dict(zip(EDGES, box or [math.nan] * 4, strict=True))
    return Annotation({"status": "ok" if box else "no_ear_found", "confidence": confidence} | edges)
