"""Bringing images of more than 8 bits a sample to bytes, with their contrast."""

import logging
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

log = logging.getLogger(__name__)

FULL_16_BITS = 2**16 - 1
_USUAL_BITS = (8, 10, 12, 14, 16, 24, 31, 32)
_OVERSHOOT = 2  # filters leave floats of 0 to 1 somewhat outside that range


def to_bytes(levels: NDArray[Any], white: float | None = None) -> NDArray[np.uint8]:
    """Scale samples so that `white` becomes 255. By default it follows from the samples."""
    white = white or white_of(levels)
    lowest = _finite(levels).min()
    levels = np.nan_to_num(levels, posinf=white, neginf=0)
    if lowest < -white / 4:  # a signed range, such as -1 to 1
        levels = levels / 2 + white / 2
    scaled = levels * 255 if white == 1 else levels / (white / 255)
    return scaled.round().clip(0, 255).astype(np.uint8)


def white_of(levels: NDArray[Any]) -> int:
    """The top of the smallest usual range that holds all samples.

    Cameras put 10, 12 or 14 bits into 16-bit files, and the file doesn't say how many.
    """
    finite = _finite(levels)
    lowest, peak = float(finite.min()), float(finite.max())
    is_float = levels.dtype.kind == "f"
    if is_float and peak <= _OVERSHOOT:
        return 1
    if is_float and peak <= 255 * 1.25:
        return 255
    if lowest < -peak / 4:
        return next((2**b for b in (7, 9, 11, 13, 15) if max(peak, -lowest) <= 2**b), 2**31)
    bits = next((bits for bits in _USUAL_BITS if peak < 2**bits), 32)
    if bits < 16 and not is_float:
        if not (finite % 257).any() or not (finite % 256).any():  # bytes that were widened
            return FULL_16_BITS
        _note_depth(bits)
    return int(2**bits - 1)


def _finite(levels: NDArray[Any]) -> NDArray[Any]:
    return np.nan_to_num(levels, posinf=0, neginf=0) if levels.dtype.kind == "f" else levels


@cache
def _note_depth(bits: int) -> None:
    log.warning(
        "Some images use only %d of their files' bits, so %d is read as white. If they are "
        "just dark, save them with 8 bits.",
        bits,
        2**bits - 1,
    )
