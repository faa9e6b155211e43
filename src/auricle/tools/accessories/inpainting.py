"""Replacing what a mask covers, and the two inpainters that need no weights."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.data.decoding import Pixels
from auricle.tools.masks import Mask, resized

# Takes RGB pixels and a mask of their size that is neither empty nor full. Gives an image of the
# same size, of which only the masked pixels are used.
Inpainter = Callable[[Pixels, Mask], Pixels]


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


def blank(pixels: Pixels, mask: Mask) -> Pixels:
    """An image that is all the mean colour of the pixels outside the mask."""
    return np.broadcast_to(pixels[~mask].mean(0).round().astype(np.uint8), pixels.shape).copy()


def telea(pixels: Pixels, mask: Mask, radius: int = 3) -> Pixels:
    """Fill a mask by Telea's method, from the pixels within `radius` of its edge."""
    # At the image's edge OpenCV reads masked pixels, so it gets a margin and none of them.
    hidden = np.where(mask[..., None], blank(pixels, mask), pixels)
    padded = np.pad(hidden, [(2, 2), (2, 2), (0, 0)], mode="edge")
    hole = np.pad(mask, 2, mode="edge").astype(np.uint8)
    return np.asarray(cv2.inpaint(padded, hole, radius, cv2.INPAINT_TELEA), np.uint8)[2:-2, 2:-2]
