"""Earrings and earbuds, drawn onto any RGB image together with their exact masks.

An accessory is a list of beads. Beads that overlap closely make wires, drops and stems. Lengths are
in ear lengths from the point where it is worn, with y down.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.data.synthetic.canvas import Field, Points, mix, rotation, stretch

SUPERSAMPLING = 3
MIN_RADIUS = 0.6  # pixels, so that wires stay visible in tiny images
MIN_COVERAGE = 0.2  # a pixel that is covered less is left alone, and is outside the mask
TO_LAMP = (-0.35, -0.5, 0.79)


@dataclass(frozen=True)
class Material:
    """The colour and shine of an accessory's surface."""

    colour: tuple[int, int, int]
    mirror: float  # 0 is matt, 1 is polished metal


METALS = (Material((245, 195, 85), 0.9), Material((220, 224, 232), 0.9))
STONES = (
    Material((245, 240, 230), 0.15),  # pearl
    Material((190, 20, 50), 0.5),  # ruby
    Material((30, 80, 200), 0.5),  # sapphire
    Material((40, 180, 170), 0.2),  # turquoise
)
PLASTICS = (Material((244, 244, 246), 0.05), Material((38, 38, 44), 0.2))
MESH = Material((90, 90, 96), 0.0)


@dataclass(frozen=True)
class Beads:
    """A row of spheres of one material. Every accessory is drawn from such rows."""

    centres: Points
    radii: ArrayLike  # spread evenly along the centres
    material: Material


def draw_accessory(
    pixels: NDArray[np.uint8],
    kind: str,
    position: tuple[float, float],
    ear_length: float,
    rng: np.random.Generator,
    *,
    angle: float = 0.0,
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Return a copy of the image with an accessory on it, and the mask of the pixels drawn on.

    `position` is the (x, y) pixel where it is worn: the piercing, or the concha for an earbud.
    `ear_length`, in pixels, sets its size, and `rng` picks its design. It hangs straight down
    unless turned by `angle` degrees anticlockwise. What falls outside the image is cut off.
    """
    if kind not in _DESIGNS:
        raise ValueError(f"Unknown accessory {kind!r}: choose from {', '.join(ACCESSORIES)}")
    if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8:
        raise ValueError(f"Expected 8-bit RGB pixels, not {pixels.dtype} of shape {pixels.shape}")
    if not ear_length > 0:
        raise ValueError(f"ear_length must be positive, not {ear_length}")
    return draw_beads(pixels, _DESIGNS[kind](rng), position, ear_length, angle)


def draw_beads(
    pixels: NDArray[np.uint8],
    design: list[Beads],
    position: tuple[float, float],
    ear_length: float,
    angle: float = 0.0,
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Draw any design of beads. Returns the new image and its mask, as `draw_accessory` does."""
    parts = [
        Beads(
            centres=part.centres @ rotation(angle).T * ear_length + position,
            radii=np.maximum(np.multiply(part.radii, ear_length), MIN_RADIUS),
            material=part.material,
        )
        for part in design
    ]
    drawn, mask = pixels.copy(), np.zeros(pixels.shape[:2], bool)
    centres = np.vstack([part.centres for part in parts])
    reach = max(np.max(np.asarray(part.radii)) for part in parts) + 2
    left, top = np.maximum(centres.min(axis=0) - reach, 0).astype(int)
    right, bottom = np.minimum(centres.max(axis=0) + reach, mask.shape[::-1]).astype(int)
    if left >= right or top >= bottom:
        return drawn, mask

    window = np.s_[top:bottom, left:right]
    for part in parts:
        colour, coverage = _render(part, (left, top), (right - left, bottom - top))
        coverage[coverage < MIN_COVERAGE] = 0
        drawn[window] = np.rint(mix(drawn[window].astype(np.float32), colour, coverage))
        mask[window] |= coverage > 0
    return drawn, mask


def _stud(rng: np.random.Generator) -> list[Beads]:
    radius, centre = rng.uniform(0.035, 0.058), np.zeros((1, 2))
    return [
        Beads(centre, radius, _pick(METALS, rng)),
        Beads(centre, 0.75 * radius, _pick(METALS + STONES, rng)),
    ]


def _hoop(rng: np.random.Generator) -> list[Beads]:
    radius, foreshortening = rng.uniform(0.08, 0.14), rng.uniform(0.45, 0.9)
    # The wire leaves the piercing, and its last stretch is hidden behind the lobule.
    turn = np.radians(np.linspace(0, 305, 120)) * rng.choice([-1, 1])
    wire = radius * np.column_stack([foreshortening * np.sin(turn), 1 - np.cos(turn)])
    return [Beads(wire, rng.uniform(0.012, 0.022), _pick(METALS, rng))]


def _pendant(rng: np.random.Generator) -> list[Beads]:
    metal, drop, radius = _pick(METALS, rng), rng.uniform(0.08, 0.13), rng.uniform(0.035, 0.055)
    return [
        Beads(_downwards(0, drop, 6), 0.012, metal),
        Beads(_downwards(0, 0, 1), 0.024, metal),
        Beads(_downwards(drop, drop + 0.08, 30), (0.014, radius), _pick(METALS + STONES, rng)),
    ]


def _earbud(rng: np.random.Generator) -> list[Beads]:
    plastic, radius = _pick(PLASTICS, rng), rng.uniform(0.095, 0.12)
    return [
        Beads(_downwards(0, 0, 1), radius, plastic),
        Beads(_downwards(0.02, rng.uniform(0.22, 0.38), 70), (0.05, 0.036, 0.034), plastic),
        Beads(_downwards(-0.068, -0.058, 3), 0.012, MESH),
    ]


_DESIGNS: dict[str, Callable[[np.random.Generator], list[Beads]]] = {
    "stud": _stud,
    "hoop": _hoop,
    "pendant": _pendant,
    "earbud": _earbud,
}
ACCESSORIES = tuple(_DESIGNS)


def _pick(materials: tuple[Material, ...], rng: np.random.Generator) -> Material:
    return materials[rng.integers(len(materials))]


def _downwards(start: float, end: float, count: int) -> Points:
    return np.linspace((0, start), (0, end), count)


def _render(beads: Beads, corner: tuple[int, int], size: tuple[int, int]) -> tuple[Field, Field]:
    """The colour and coverage of beads, measured in pixels, within a window of the image."""
    x, y = (
        start - 0.5 + (np.arange(count * SUPERSAMPLING) + 0.5) / SUPERSAMPLING
        for start, count in zip(corner, size, strict=True)
    )
    squared_height = np.zeros((len(y), len(x)), np.float32)
    radii = stretch(beads.radii, len(beads.centres))
    for (centre_x, centre_y), radius in zip(beads.centres, radii, strict=True):
        columns = slice(*np.searchsorted(x, [centre_x - radius, centre_x + radius]))
        rows = slice(*np.searchsorted(y, [centre_y - radius, centre_y + radius]))
        sphere = radius**2 - (x[columns] - centre_x) ** 2 - (y[rows, None] - centre_y) ** 2
        squared_height[rows, columns] = np.maximum(squared_height[rows, columns], sphere)

    colour = _shade(np.sqrt(squared_height) * SUPERSAMPLING, beads.material)
    covered = (squared_height > 0).astype(np.float32)
    return (
        np.asarray(cv2.resize(colour, size, interpolation=cv2.INTER_AREA)),
        np.asarray(cv2.resize(covered, size, interpolation=cv2.INTER_AREA)),
    )


def _shade(height: Field, material: Material) -> Field:
    down, across = np.gradient(height)
    lamp_x, lamp_y, lamp_z = TO_LAMP
    facing = (lamp_z - lamp_x * across - lamp_y * down) / np.sqrt(1 + across**2 + down**2)
    # Bare ground gets the shade of an edge, as it bleeds into the edge pixels.
    facing = np.where(height > 0, np.maximum(facing, 0), 0.2)
    matt = 0.5 + 0.5 * facing
    reflections = 0.65 + 0.35 * np.cos(9 * (1 - facing))  # bands, as of a room's windows and walls
    brightness = matt + material.mirror * (reflections - matt)
    glint = 130 * np.maximum(facing, 0.5) ** 40
    return np.minimum(brightness[..., None] * material.colour + glint[..., None], 255)
