"""The step `blur`: blur as a lens out of focus does."""

import cv2
import numpy as np

from auricle.config.degradations import Blur
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome


def load(step: Blur) -> Apply:
    """Blur each image in proportion to its height."""

    def apply(pixels: Pixels) -> Outcome:
        blurred = cv2.GaussianBlur(pixels, (0, 0), step.sigma * len(pixels))
        return {"status": "ok"}, np.asarray(blurred)

    return apply
