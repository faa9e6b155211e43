"""The step `jpeg`: add the artefacts of compression."""

import io

import numpy as np
from PIL import Image

from auricle.config.degradations import Jpeg
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome


def load(step: Jpeg) -> Apply:
    """Compress each image in memory."""

    def apply(pixels: Pixels) -> Outcome:
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=step.quality)
        return {"status": "ok"}, np.asarray(Image.open(file))

    return apply
