"""Ear masks from SAM 2, for images that an ear roughly fills.

No one prompt suits both a studio shot and a tight crop. So several are tried, which costs
little beside the image encoder, and the most ear-like answers are averaged.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from auricle.config.tools import Sam2
from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.models.sam2 import Decode, load_sam2
from auricle.tools.interface import Annotation, Annotator, mask_annotation, singly
from auricle.tools.masks import Mask, iou, main_blob, mask_from_logits, solidity
from auricle.training.precision import inference_format, inferring_in

Logits = NDArray[np.float32]

# In shares of the image's width and height.
_BOXES = np.array([[0.03, 0.02, 0.97, 0.98], [0.1, 0.08, 0.9, 0.92], [0.18, 0.15, 0.82, 0.85]])
_DOWN_THE_MIDDLE = np.array([[0.5, 0.35], [0.5, 0.5], [0.5, 0.65]])
_CORNERS = np.array([[0.03, 0.03], [0.97, 0.03], [0.03, 0.97], [0.97, 0.97]])
_AREAS = (0.12, 0.85)
_AVERAGED = 3
_SMOOTHING = 2.0  # pixels of SAM's answer, which is speckled where it is unsure


def segment_ear(decode: Decode, shape: tuple[int, ...]) -> tuple[Mask, float]:
    """The mask at the image's `shape`, and a confidence from 0 to 1."""
    candidates = []
    for points in (_DOWN_THE_MIDDLE, np.concatenate([_DOWN_THE_MIDDLE, _CORNERS])):
        inside = np.arange(len(points)) < len(_DOWN_THE_MIDDLE)
        logits, scores = decode(_BOXES, points, inside)
        candidates += [
            (_merit(each, score), each) for each, score in zip(logits, scores, strict=True)
        ]
    merits, best = zip(*sorted(candidates, key=lambda pair: -pair[0])[:_AVERAGED], strict=True)
    mean = np.average(best, axis=0, weights=np.add(merits, 1e-6))
    merged = np.asarray(cv2.GaussianBlur(mean, (0, 0), _SMOOTHING), np.float32)
    agreement = np.mean([iou(main_blob(each > 0), main_blob(merged > 0)) for each in best])
    return mask_from_logits(merged, shape), float(np.mean(merits) * agreement)


def _merit(logits: Logits, predicted_iou: float) -> float:
    """SAM's own score, marked down for a soft edge, a ragged shape or a filled corner."""
    mask = logits > 0
    if not _AREAS[0] <= mask.mean() <= _AREAS[1]:
        return 0.0
    stability = np.count_nonzero(logits > 1) / np.count_nonzero(logits > -1)
    columns, rows = (_CORNERS * mask.shape[::-1]).astype(int).T
    free_corners = 1 - mask[rows, columns].mean()
    return float(predicted_iou * stability**0.5 * solidity(mask) ** 2 * free_corners)


def load(tool: Sam2, folder: Path, device: torch.device) -> Annotator:
    """SAM 2 as a tool that makes ear masks."""
    encode = load_sam2(folder, tool.architecture, device, tool.square)
    kind = inference_format(tool.bfloat16, device)

    def annotate(_: Row, pixels: Pixels) -> Annotation:
        with inferring_in(kind):
            return mask_annotation(*segment_ear(encode(pixels), pixels.shape))

    return singly(annotate)
