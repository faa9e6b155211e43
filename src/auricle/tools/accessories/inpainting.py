"""Replacing what a mask covers, and the gate that decides whether to."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.config.conditions import Gate
from auricle.data.decoding import Pixels
from auricle.tools.interface import Annotation
from auricle.tools.masks import Mask, resized

# Takes RGB pixels and a mask of their size that is neither empty nor full. Gives an image of the
# same size, of which only the masked pixels are used.
Inpainter = Callable[[Pixels, Mask], Pixels]

RESTORED = "restored"


def inpaint(inpainter: Inpainter, pixels: Pixels, mask: NDArray[Any]) -> Pixels:
    """An image of the same shape, grey or with alpha too, that differs only inside the mask.

    The mask may have another size.
    """
    hole = resized(mask > 0, pixels.shape)
    if not hole.any() or hole.all():
        return pixels
    result = np.atleast_3d(pixels).copy()
    if result.shape[2] >= 3:
        result[hole, :3] = inpainter(np.ascontiguousarray(result[..., :3]), hole)[hole]
    else:
        filled = inpainter(np.repeat(result[..., :1], 3, axis=2), hole)
        result[hole, 0] = cv2.cvtColor(filled, cv2.COLOR_RGB2GRAY)[hole]
    return result.reshape(pixels.shape)


def restore(
    inpainter: Inpainter, gate: Gate | None, pixels: Pixels, annotation: Annotation
) -> tuple[dict[str, Any], Pixels]:
    """A restoring step. An unoccluded image is no failure, so its status is `ok` too."""
    attributes, mask = annotation
    assert mask is not None
    outcome = decide(gate, hole := resized(mask > 0, pixels.shape), attributes["confidence"])
    is_restored = outcome == RESTORED
    done = {"status": "ok", "restoration": outcome, "accessory_fraction": hole.mean()}
    return done, inpaint(inpainter, pixels, hole) if is_restored else pixels


def decide(gate: Gate | None, mask: Mask, confidence: float) -> str:
    if not mask.any():
        return "nothing_found"
    if mask.all():
        return "implausible_mask"
    if gate is None:
        return RESTORED
    if confidence < gate.min_confidence:
        return "unsure"
    if mask.mean() < gate.min_area:
        return "too_small"
    blobs = cv2.connectedComponents(mask.astype(np.uint8))[0] - 1
    is_plausible = mask.mean() <= gate.max_area and blobs <= gate.max_blobs
    return RESTORED if is_plausible else "implausible_mask"


def blank(pixels: Pixels, mask: Mask) -> Pixels:
    return np.broadcast_to(pixels[~mask].mean(0).round().astype(np.uint8), pixels.shape).copy()


def telea(pixels: Pixels, mask: Mask, radius: int = 3) -> Pixels:
    # At the image's edge OpenCV reads masked pixels, so it gets a margin and none of them.
    hidden = np.where(mask[..., None], blank(pixels, mask), pixels)
    padded = np.pad(hidden, [(2, 2), (2, 2), (0, 0)], mode="edge")
    hole = np.pad(mask, 2, mode="edge").astype(np.uint8)
    return np.asarray(cv2.inpaint(padded, hole, radius, cv2.INPAINT_TELEA), np.uint8)[2:-2, 2:-2]
