"""The step `rotate`: tilt the ear, as a tilted head does."""

import cv2
import numpy as np

from auricle.config.degradations import Rotate
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome, draws_for


def load(step: Rotate) -> Apply:
    """Turn each image about its centre, by an angle that is the same whenever the image is."""

    def apply(pixels: Pixels) -> Outcome:
        angle = draws_for(pixels, step.seed).uniform(-step.degrees, step.degrees)
        height, width = pixels.shape[:2]
        turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), angle, 1)
        turned = cv2.warpAffine(pixels, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
        return {"status": "ok", "angle": angle}, np.asarray(turned)

    return apply
