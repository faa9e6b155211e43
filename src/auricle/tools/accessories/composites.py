"""Drawing accessories onto real ears, with their exact masks."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from auricle.data.decoding import Pixels
from auricle.data.synthetic.accessories import Beads, draw_beads
from auricle.tools.accessories.designs import HELD_OUT, TRAINING
from auricle.tools.masks import Mask

# From the top of the ear, in ear lengths.
_HEIGHTS = {"lobule": (0.8, 0.97), "concha": (0.45, 0.62), "helix": (0.08, 0.6)}
_MIN_COVERAGE = 0.25  # a pixel that is covered less is left alone, and is outside the mask
_FITTING_ROUNDS = 30


class Composite(NamedTuple):
    """An ear with an accessory drawn onto it, and that accessory's mask."""

    pixels: Pixels
    mask: Mask


def add_accessory(pixels: Pixels, ear: Mask, rng: Generator) -> Composite:
    """Draw an accessory of the training family where such a thing is mostly worn."""
    kind = rng.choice(list(TRAINING), p=[0.38, 0.22, 0.25, 0.15])
    place = "concha" if kind == "earbud" else rng.choice(["lobule", "helix"], p=[0.85, 0.15])
    draw = _drawer(pixels, ear, TRAINING[kind](rng), place, rng.normal(0, 15), rng)
    return draw(rng.lognormal(0, 0.25))


def occlude(
    pixels: Pixels, ear: Mask, cover: tuple[float, float], rng: Generator
) -> Composite | None:
    """Draw an accessory of the held-out family that hides a share of the ear within `cover`.

    None if the ear has too few pixels for that.
    """
    design, place = HELD_OUT[rng.choice(list(HELD_OUT))](rng), rng.choice(list(_HEIGHTS))
    draw = _drawer(pixels, ear, design, place, rng.uniform(-30, 30), rng)
    wanted, size = rng.uniform(*cover), 1.0
    for _ in range(_FITTING_ROUNDS):
        drawn = draw(size)
        share = np.count_nonzero(drawn.mask & ear) / np.count_nonzero(ear)
        if cover[0] <= share <= cover[1] and abs(share - wanted) < 0.02:
            return drawn
        size *= np.clip((wanted / max(share, 1e-3)) ** 0.45, 0.7, 1.4)
    return None


def _drawer(
    pixels: Pixels, ear: Mask, design: list[Beads], place: str, angle: float, rng: Generator
) -> Callable[[float], Composite]:
    """Settles all but the size: the spot, and the image's light and blur."""
    rows = np.flatnonzero(ear.any(1))
    length = float(rows[-1] - rows[0] + 1)
    y = rows[np.abs(rows - rows[0] - rng.uniform(*_HEIGHTS[place]) * length).argmin()]
    columns = np.flatnonzero(ear[y])
    across = rng.choice([0.1, 0.9]) if place == "helix" else rng.uniform(0.3, 0.7)
    spot = (columns[0] + across * (columns[-1] - columns[0]), float(y))

    skin = pixels[ear].mean(0) + 1
    cast = (skin / skin.max()) ** rng.uniform(0, 0.3)
    light = cast * np.clip(skin.max() / 190 * rng.uniform(0.8, 1.2), 0.35, 1.15)
    blur = 0.3 + rng.uniform(0, 0.012) * length

    def draw(size: float) -> Composite:
        # On black and on white, which tells each pixel's coverage.
        dark, bright = (
            draw_beads(np.full_like(pixels, level), design, spot, length * size, angle)[0]
            for level in (0, 255)
        )
        paint = cv2.GaussianBlur(dark * light, (0, 0), blur)
        coverage = cv2.GaussianBlur(1 - (bright[..., 0] / 255 - dark[..., 0] / 255), (0, 0), blur)
        mask = coverage >= _MIN_COVERAGE
        blended = (pixels * (1 - coverage[..., None]) + paint).round().clip(0, 255)
        return Composite(np.where(mask[..., None], blended.astype(np.uint8), pixels), mask)

    return draw
