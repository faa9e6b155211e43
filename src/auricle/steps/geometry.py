"""What the steps that cut or turn an image share."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome
from auricle.tools.interface import Annotation
from auricle.tools.masks import Mask, outline

_OUTLINE_POINTS = 256  # fixed, so that a number of chords means the same at any resolution
_BORDERS = {"reflect": cv2.BORDER_REFLECT, "black": cv2.BORDER_CONSTANT}


def where_found(cut: Callable[[Pixels, Annotation], tuple[float, Pixels]]) -> Apply:
    """The step that cuts each image whose ear was found. `cut` also gives the angle it turned."""

    def apply(pixels: Pixels, annotation: Annotation) -> Outcome:
        status = annotation.attributes["status"]
        angle, pixels = cut(pixels, annotation) if status == "ok" else (0.0, pixels)
        return {"status": status, "angle": angle}, pixels

    return apply


def axis_angle(mask: Mask, chords: int) -> float:
    """Degrees anticlockwise, within ±90, from the vertical to the mean of the longest chords."""
    points = _evenly_spaced(outline(mask))
    first, second = np.triu_indices(len(points), 1)
    across, down = (points[second] - points[first]).T
    longest = np.argsort(np.hypot(across, down))[-chords:]
    # Doubling the angles makes a chord and its reverse the same direction.
    doubled = 2 * np.arctan2(across[longest], down[longest])
    return float(np.degrees(np.arctan2(np.sin(doubled).sum(), np.cos(doubled).sum()) / 2))


def turn_and_crop(pixels: Pixels, mask: Mask, angle: float, margin: float, fill: str) -> Pixels:
    """Turn by `angle` degrees anticlockwise and cut to the turned mask's box, in one resampling."""
    matrix = cv2.getRotationMatrix2D((0, 0), angle, 1)
    turned = outline(mask) @ matrix[:, :2].T
    start, end = _with_margin(turned.min(0).round(), turned.max(0).round() + 1, margin)
    matrix[:, 2] = -start
    size = (end - start).tolist()
    return np.asarray(
        cv2.warpAffine(pixels, matrix, size, flags=cv2.INTER_CUBIC, borderMode=_BORDERS[fill])
    )


def mask_box(mask: Mask) -> NDArray[np.int32]:
    """Left, top, right and bottom of the largest blob."""
    points = outline(mask)
    return np.concatenate([points.min(0), points.max(0) + 1])


def crop(pixels: Pixels, box: ArrayLike, margin: float) -> Pixels:
    """Cut a box out, with as much of the margin as the image has."""
    edges = np.asarray(box)
    start, end = _with_margin(np.floor(edges[:2]), np.ceil(edges[2:]), margin)
    left, top = start.clip(min=0)
    return pixels[top : end[1], left : end[0]]


def _with_margin(
    start: NDArray[np.floating], end: NDArray[np.floating], margin: float
) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    extra = np.floor((end - start) * margin)  # down, so that a margin is never exceeded
    return (start - extra).astype(int), (end + extra).astype(int)


def _evenly_spaced(points: NDArray[np.int32]) -> NDArray[np.float64]:
    closed = np.vstack([points, points[:1]])
    along = np.concatenate([[0], np.hypot(*np.diff(closed, axis=0).T).cumsum()])
    places = np.linspace(0, along[-1], _OUTLINE_POINTS, endpoint=False)
    return np.column_stack([np.interp(places, along, axis) for axis in closed.T])
