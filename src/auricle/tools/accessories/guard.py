"""Telling an accessory's mask from one that has taken a part of the ear for an accessory.

Size alone can't, since a large earring hides as much of the ear as a wrong mask does. But only the
wrong mask holds the ear's own colours.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from auricle.data.decoding import Pixels, resize
from auricle.tools.masks import Mask, grown, mask_status, outline, resized, working_shape

EAR = "ear"  # the attribute in which a tool may give the ear's outline

_WORKING_SIZE = 256
# These were chosen on EarVN1.0's validation subjects.
_OVAL = (0.75, 0.85)  # an ear's usual width and height, in shares of its image's
_MOST_OF_THE_EAR = 0.08  # what a mask may take of it, as that around a stud does
_NEAR = 0.02  # to the ear, in shares of the longer side
_USUAL_COLOURS = 7.8  # the squared Mahalanobis distance that holds 95% of a Gaussian in Lab


def outline_of_ear(ear: Mask) -> list[float]:
    """An ear's mask as x, y, x, y, … in shares of the image's size. Empty if it is implausible."""
    points = outline(ear) / ear.shape[::-1]
    return points.ravel().tolist() if mask_status(ear) == "ok" else []


def without_the_ear(pixels: Pixels, mask: Mask, attributes: Mapping[str, Any]) -> Mask:
    """The mask without those of its pieces that take too much of the ear, alone or together."""
    shape = working_shape(pixels.shape, _WORKING_SIZE)
    ear = _ear(attributes, shape)
    is_ear = ear & _has_colour_of(ear & ~resized(mask, shape), resize(pixels, shape[::-1]))
    count, pieces = cv2.connectedComponents(mask.astype(np.uint8))
    small = cv2.resize(pieces, shape[::-1], interpolation=cv2.INTER_NEAREST)
    taken = np.bincount(small[is_ear], minlength=count) / max(ear.sum(), 1)
    order = 1 + np.argsort(taken[1:], kind="stable")  # 0 is all that lies outside the mask
    return np.isin(pieces, order[taken[order].cumsum() <= _MOST_OF_THE_EAR])


def worn_on_the_ear(
    pixels: Pixels, masks: Sequence[Mask], attributes: Mapping[str, Any]
) -> list[int]:
    """The numbers of the masks that touch the ear and spare it.

    If none spares it, those that touch it. A step's guard then refuses them, and says so.
    """
    shape = (masks[0].shape[0], masks[0].shape[1])
    near = grown(_ear(attributes, shape), round(_NEAR * max(shape)))
    touching = [number for number, mask in enumerate(masks) if (mask & near).any()]
    sparing = [n for n in touching if without_the_ear(pixels, masks[n], attributes).any()]
    return sparing or touching


def _ear(attributes: Mapping[str, Any], shape: tuple[int, int]) -> Mask:
    """By the tool's outline, or else an upright oval in the middle of the image."""
    given: Any = attributes.get(EAR)  # a stored table has a null for a missing one
    if np.ndim(given) and len(points := np.reshape(given, (-1, 2))):
        corners = (points * shape[::-1]).round().astype(np.int32)
        return cv2.fillPoly(np.zeros(shape, np.uint8), [corners], (1,)) > 0
    down, across = (np.linspace(-1, 1, side) for side in shape)
    return np.hypot(down[:, None] / _OVAL[1], across / _OVAL[0]) < 1


def _has_colour_of(sample: Mask, pixels: Pixels) -> Mask:
    """Which pixels have a colour that is usual in the sample. All, if that is too small to say."""
    if sample.mean() < 0.02:
        return np.ones(sample.shape, bool)
    colours = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB).astype(np.float32)
    deviations = colours - colours[sample].mean(0)
    precision = np.linalg.inv(np.cov(colours[sample].T) + np.eye(3))
    return np.asarray((deviations @ precision * deviations).sum(2) < _USUAL_COLOURS)
