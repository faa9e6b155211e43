"""The step `low_resolution`: take detail away, and keep the size."""

import numpy as np
from PIL import Image

from auricle.config.degradations import LowResolution
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome


def load(step: LowResolution) -> Apply:
    """Average each image down to the step's height, and interpolate it back."""

    def apply(pixels: Pixels) -> Outcome:
        image = Image.fromarray(pixels)
        if image.height > step.height:
            width = max(1, round(image.width * step.height / image.height))
            small = image.resize((width, step.height), Image.Resampling.BOX)
            image = small.resize(image.size, Image.Resampling.BICUBIC)
        return {"status": "ok"}, np.asarray(image)

    return apply
