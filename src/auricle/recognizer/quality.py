"""An image's quality, from its pixels alone, so that it serves any model."""

import math
from dataclasses import dataclass
from typing import SupportsFloat

import cv2
import numpy as np

from auricle.data.decoding import Pixels, resize
from auricle.errors import AuricleError

POOR = 0.2  # the default bar

_SIZE = (64, 96)
_MIDDLE = np.s_[12:-12, 8:-8]  # the rim is mostly hair and background


def quality_of(pixels: Pixels) -> float:
    """From 0 to 1: the product of marks for size, shape, sharpness, noise, contrast and light.

    Their ends were set on EarVN1.0's validation subjects.
    """
    height, width = pixels.shape[:2]
    grey = cv2.cvtColor(resize(pixels, _SIZE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse, coarser = (cv2.GaussianBlur(grey, (0, 0), each)[_MIDDLE] for each in (1, 2, 5))
    grey = grey[_MIDDLE]
    detail = (grey - fine).std() / max((coarse - coarser).std(), 1e-3)
    marks = [
        _mark((height * width) ** 0.5, none=10, full=64),
        _mark(height / width, none=0.35, full=1.6),  # a wide image shows more than an upright ear
        _mark(detail, none=0.08, full=0.45),
        _mark(detail, none=2.5, full=1),  # that much is noise
        _mark(grey.std(), none=4, full=50),
        _mark(grey.mean(), none=15, full=90),
        _mark(255 - grey.mean(), none=5, full=30),
    ]
    return round(math.prod(marks), 4)


def _mark(value: SupportsFloat, none: float, full: float) -> float:
    """From 0 at `none` to 1 at `full`, by the value's logarithm."""
    return min(1.0, max(0.0, math.log(max(float(value), 1e-9) / none) / math.log(full / none)))


@dataclass(frozen=True)
class QualityBar:
    """The lowest quality that gets an answer, and whether lower ones are refused."""

    lowest: float = POOR
    refuse: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.lowest <= 1:
            raise AuricleError(f"A quality is from 0 to 1, so the lowest can't be {self.lowest}.")

    def refuses(self, quality: float) -> bool:
        return self.refuse and quality < self.lowest

    def warnings(self, name: str, quality: float) -> list[str]:
        verdict = "is refused" if self.refuse else "is poor"
        return [
            f"{name} {verdict}: its quality is {quality:.2f}, under {self.lowest:g}. Use a larger, "
            "sharper or better lit image."
        ] * (quality < self.lowest)
