"""Accessories to draw onto real ears: one family for training, and another for the benchmark.

The benchmark's shapes must stay out of training, or it would reward memory. Lengths are in ear
lengths from the point where a piece is worn, with y down.
"""

import colorsys
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from auricle.data.synthetic.accessories import Beads, Material
from auricle.data.synthetic.canvas import Points

Design = Callable[[Generator], list[Beads]]

_CENTRE = np.zeros((1, 2))
# Colour, how much it mirrors, and how often it is worn.
_MATERIALS = (
    ((215, 218, 225), 0.9, 6),  # silver
    ((235, 190, 100), 0.9, 3),  # gold
    ((240, 236, 230), 0.15, 3),  # pearl, or white plastic
    ((32, 32, 36), 0.3, 2),  # black
    ((115, 112, 112), 0.9, 2),  # dark steel
)
_COLOURFUL_SHARE = 0.15


def _material(rng: Generator) -> Material:
    colour: tuple[float, ...]
    if rng.random() < _COLOURFUL_SHARE:
        hsv = rng.random(), rng.uniform(0.5, 1), rng.uniform(90, 240)
        colour, mirror = colorsys.hsv_to_rgb(*hsv), rng.uniform(0, 0.6)
    else:
        weights = np.array([weight for *_, weight in _MATERIALS])
        colour, mirror, _ = _MATERIALS[rng.choice(len(weights), p=weights / weights.sum())]
    red, green, blue = (np.add(colour, rng.normal(0, 6, 3)).clip(0, 255)).astype(int).tolist()
    return Material((red, green, blue), mirror)


def _line(start: tuple[float, float], end: tuple[float, float], count: int = 40) -> Points:
    return np.linspace(start, end, count)


def _circle(turns: np.ndarray) -> Points:
    return np.column_stack([np.sin(turns), -np.cos(turns)])


def _gems(rng: Generator, centre: tuple[float, float], reach: float) -> list[Beads]:
    """An irregular patch of small stones in a setting of another shade."""
    count = rng.integers(12, 40)
    spots = _circle(rng.uniform(0, 7, count)) * np.sqrt(rng.random((count, 1))) * reach
    spots = spots * (rng.uniform(0.6, 1), 1) + centre
    size = reach * rng.uniform(0.25, 0.45)
    return [
        Beads(spots, size, _material(rng)),
        Beads(spots[::2], 0.6 * size, _material(rng)),
    ]


def _stud(rng: Generator) -> list[Beads]:
    radius = rng.uniform(0.03, 0.095)
    if rng.random() < 0.35:
        return _gems(rng, (0, 0), radius * rng.uniform(0.8, 1.8))
    # A short upright row of beads is a disc seen at an angle.
    row = _line((0, -0.5), (0, 0.5), 5) * radius * rng.uniform(0, 0.9)
    setting = Beads(row, radius, _material(rng))
    stone = Beads(row, radius * rng.uniform(0.5, 0.85), _material(rng))
    return [setting, stone] if rng.random() < 0.5 else [setting]


def _hoop(rng: Generator) -> list[Beads]:
    radius, squeeze = rng.uniform(0.06, 0.2), rng.uniform(0.05, 0.95) * rng.choice([-1, 1])
    turns = np.radians(np.linspace(0, rng.uniform(200, 330), rng.choice([16, 90, 90])))
    wire = (_circle(turns) * (squeeze, 1) + (0, 1)) * radius
    return [Beads(wire, rng.uniform(0.01, 0.04), _material(rng))]


def _pendant(rng: Generator) -> list[Beads]:
    drop, radius, metal = rng.uniform(0.05, 0.25), rng.uniform(0.03, 0.14), _material(rng)
    chain = _line((0, 0), (0, drop), rng.choice([6, 40]))
    hook = [Beads(chain, rng.uniform(0.008, 0.025), metal)]
    hook += [Beads(_CENTRE, rng.uniform(0.015, 0.06), metal)]
    if rng.random() < 0.5:
        return hook + _gems(rng, (0, drop), 1.3 * radius)
    tear = _line((0, drop), (0, drop + rng.uniform(0, 0.2)), 20)
    return [*hook, Beads(tear, (radius * rng.uniform(0.2, 1), radius), _material(rng))]


def _earbud(rng: Generator) -> list[Beads]:
    plastic, radius = _material(rng), rng.uniform(0.08, 0.16)
    body = Beads(_line((0, 0), (rng.uniform(-0.08, 0.08), 0.03), 6), radius, plastic)
    is_wired = rng.random() < 0.4
    end = rng.uniform(-0.15, 0.15), 0.8 if is_wired else rng.uniform(0.1, 0.4)
    stem = Beads(_line((0, 0), end, 70), 0.013 if is_wired else (0.05, 0.034), plastic)
    return [body, stem, Beads(_CENTRE, radius * rng.uniform(0.15, 0.6), _material(rng))]


def _flower(rng: Generator) -> list[Beads]:
    tips = 0.1 * _circle(np.linspace(0, 2 * np.pi, rng.integers(4, 7), endpoint=False))
    petals = _material(rng)
    parts = [Beads(_line((0, 0), tuple(tip), 10), (0.015, 0.042), petals) for tip in tips]
    return [*parts, Beads(_CENTRE, 0.03, _material(rng))]


def _star(rng: Generator) -> list[Beads]:
    tips = 0.15 * _circle(np.linspace(0, 2 * np.pi, rng.integers(4, 7), endpoint=False))
    metal = _material(rng)
    return [Beads(_line((0, 0), tuple(tip), 25), (0.06, 0.006), metal) for tip in tips]


def _cuff(rng: Generator) -> list[Beads]:
    across, metal = np.linspace(-0.1, 0.1, 30), _material(rng)
    band = np.column_stack([across, 3 * across**2])
    heights = np.arange(count := rng.integers(2, 5)) - count / 2
    return [Beads(band + np.array([0, 0.055 * height]), 0.024, metal) for height in heights]


def _fan(rng: Generator) -> list[Beads]:
    spread, metal = rng.uniform(0.4, 0.8), _material(rng)
    tips = 0.2 * _circle(np.pi + np.linspace(-spread, spread, 7)) - (0, 0.1)
    return [Beads(_line((0, -0.1), tuple(tip), 25), (0.012, 0.028), metal) for tip in tips]


def _spiral(rng: Generator) -> list[Beads]:
    turns = np.linspace(0, rng.uniform(10, 15), 160)
    return [Beads(_circle(turns) * (0.12 * turns / turns[-1])[:, None], 0.02, _material(rng))]


TRAINING: dict[str, Design] = {"stud": _stud, "hoop": _hoop, "pendant": _pendant, "earbud": _earbud}
HELD_OUT: dict[str, Design] = {
    "flower": _flower,
    "star": _star,
    "cuff": _cuff,
    "fan": _fan,
    "spiral": _spiral,
}
