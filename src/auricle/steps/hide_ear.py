"""The step `hide_ear`: a control for how much of a score isn't the ear."""

import numpy as np

from auricle.config.degradations import HideEar
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome


def load(step: HideEar) -> Apply:
    """Fill the same share of each image with grey."""

    def apply(pixels: Pixels) -> Outcome:
        height, width = pixels.shape[:2]
        left, top, right, bottom = np.multiply(step.box, (width, height) * 2).round().astype(int)
        hidden = pixels.copy()
        hidden[top:bottom, left:right] = 128
        return {"status": "ok"}, hidden

    return apply
