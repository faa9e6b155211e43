"""The step `noise`: add a sensor's noise."""

import numpy as np

from auricle.config.degradations import Noise
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome, draws_for


def load(step: Noise) -> Apply:
    """Add noise that is the same whenever the image is."""

    def apply(pixels: Pixels) -> Outcome:
        noisy = pixels + draws_for(pixels, step.seed).normal(0, step.sigma, pixels.shape)
        return {"status": "ok"}, noisy.round().clip(0, 255).astype(np.uint8)

    return apply
