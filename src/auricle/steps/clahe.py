"""The step `clahe`: equalise an image's contrast locally."""

import cv2
import numpy as np

from auricle.config.conditions import Clahe
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome


def load(step: Clahe) -> Apply:
    """Equalise each image's lightness, and leave its colours as they are."""
    equaliser = cv2.createCLAHE(step.clip_limit, step.tiles)

    def equalise(pixels: Pixels) -> Outcome:
        lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)
        lab[..., 0] = equaliser.apply(lab[..., 0])
        return {"status": "ok"}, np.asarray(cv2.cvtColor(lab, cv2.COLOR_LAB2RGB))

    return equalise
