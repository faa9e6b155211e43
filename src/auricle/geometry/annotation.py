"""What a tool says about a picture."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from auricle.data.image_set import Row
from auricle.data.pictures import Pixels
from auricle.geometry.masks import Mask, judge


class Annotation(NamedTuple):
    facts: dict[str, Any]  # a status and a confidence, and a side or a box's edges
    mask: Pixels | None = None  # 1 on the ear, at the picture's size


# Takes some pictures' manifest rows and their pixels.
Annotator = Callable[[Sequence[Row], Sequence[Pixels]], list[Annotation]]


def mask_annotation(mask: Mask, confidence: float) -> Annotation:
    return Annotation({"status": judge(mask), "confidence": confidence}, mask.astype(np.uint8))
