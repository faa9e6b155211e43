"""Measuring and tidying binary masks."""

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

# An ear is one compact blob, longer than it is wide but no line, with some head around it.
_MIN_AREA, _MAX_AREA = 0.03, 0.95
_MIN_SOLIDITY = 0.7
_MAX_ELONGATION = 8.0


def outline(mask: Mask) -> NDArray[np.int32]:
    """The (x, y) points around the largest blob."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return np.empty((0, 2), np.int32)
    return np.asarray(max(contours, key=cv2.contourArea), np.int32)[:, 0]


def main_blob(mask: Mask) -> Mask:
    """The largest blob, with its holes filled: the ear canal belongs to the ear."""
    blob = np.zeros(mask.shape, np.uint8)
    if len(points := outline(mask)):
        cv2.fillPoly(blob, [points], (1,))
    return blob > 0


def solidity(mask: Mask) -> float:
    """The share of its convex hull that the largest blob fills."""
    if len(points := outline(mask)) < 3:
        return 0.0
    return cv2.contourArea(points) / max(cv2.contourArea(cv2.convexHull(points)), 1)


def iou(first: Mask, second: Mask) -> float:
    """The intersection over union of two masks. It is 1 if both are empty."""
    union = np.count_nonzero(first | second)
    return float(np.count_nonzero(first & second) / union) if union else 1.0


def mask_status(mask: Mask) -> str:
    """`ok`, `empty_mask`, or `implausible_mask` for one that can't be an ear's."""
    if not mask.any():
        return "empty_mask"
    blob = main_blob(mask)
    short, long = sorted(cv2.minAreaRect(outline(blob))[1])
    plausible = (
        _MIN_AREA <= blob.mean() <= _MAX_AREA
        and solidity(blob) >= _MIN_SOLIDITY
        and long <= _MAX_ELONGATION * short
    )
    return "ok" if plausible else "implausible_mask"


def mask_from_logits(logits: NDArray[np.float32], shape: tuple[int, ...]) -> Mask:
    """The main blob of the positive logits, at an image's size."""
    shrinking = shape[0] * shape[1] < logits.size
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return main_blob(cv2.resize(logits, (shape[1], shape[0]), interpolation=method) > 0)


def working_shape(shape: tuple[int, ...], longer_side: int) -> tuple[int, int]:
    """The height and width of an image once its longer side is scaled to `longer_side`."""
    scale = longer_side / max(shape[:2])
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def grown(mask: Mask, pixels: int) -> Mask:
    """A mask dilated by a disc with this radius in pixels."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * pixels + 1,) * 2)
    return cv2.dilate(mask.astype(np.uint8), disc) > 0


def resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    """Resize a mask.

    A pixel that is a quarter covered counts, so that thin wires survive shrinking.
    """
    if mask.size <= shape[0] * shape[1]:
        return (
            cv2.resize(mask.astype(np.uint8), shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            > 0
        )
    return cv2.resize(mask.astype(np.float32), shape[1::-1], interpolation=cv2.INTER_AREA) >= 0.25
