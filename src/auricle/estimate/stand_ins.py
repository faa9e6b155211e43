"""Drawn ears that stand in for a dataset's images while something is timed."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.data.decoding import Pixels, resize
from auricle.data.image_set import ImageSet, write_image_set
from auricle.data.synthetic.render import render_ear
from auricle.tools.masks import Mask, resized

SMALL = (64, 88)  # for trainings, which place their images on a canvas before the first step
ACCESSORY_BOX = (0.4, 0.7, 0.6, 0.85)  # edges, in shares of the image


@cache
def ear(size: tuple[int, int]) -> tuple[Pixels, Mask]:
    """An ear of this width and height, with its mask."""
    drawn = render_ear(1, 0, "left", size=SMALL)
    pixels = resize(drawn.pixels, size)
    return pixels, resized(drawn.ear_mask > 0, pixels.shape)


def accessory_mask(size: tuple[int, int]) -> Mask:
    """`ACCESSORY_BOX` as a mask."""
    left, top, right, bottom = np.ceil(np.multiply(ACCESSORY_BOX, 2 * size)).astype(int)
    mask = np.zeros(size[::-1], bool)
    mask[top:bottom, left:right] = True
    return mask


def manifest(images: int, subjects: int) -> pd.DataFrame:
    """Rows with an id, a subject and a side."""
    numbers = pd.RangeIndex(images)
    table = {"id": numbers.astype(str), "subject": (numbers % subjects).astype(str)}
    return pd.DataFrame(table).assign(side=np.where(numbers // subjects % 2, "right", "left"))


def image_set(folder: Path, images: int) -> ImageSet:
    """A set of small images that all differ, with two or more of each subject where it can."""
    rng, (pixels, _) = np.random.default_rng(0), ear(SMALL)
    rows = manifest(images, max(2, images // 4)).to_dict("records")
    noisy = (pixels ^ rng.integers(0, 32, pixels.shape, np.uint8) for _ in rows)
    return write_image_set(folder, zip(rows, noisy, strict=True))  # type: ignore[arg-type]
