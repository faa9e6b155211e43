"""Hair: a mass of strands above and behind the ear, and now and then a lock across its rim."""

import cv2
import numpy as np

from auricle.data.synthetic.canvas import (
    SUBPIXEL_BITS,
    Canvas,
    Colour,
    Field,
    Points,
    fixed_point,
    mix,
    smoothstep,
)
from auricle.data.synthetic.relief import Relief

HAIR_COLOURS = np.array(
    [
        (30, 26, 25),  # black
        (46, 34, 28),  # brown-black
        (72, 50, 36),  # dark brown
        (108, 76, 50),  # light brown
        (112, 64, 42),  # auburn
        (168, 134, 88),  # blond
        (138, 134, 130),  # grey
    ]
)
STRAND_COVER = 1.1  # how many times over the strands, a pixel wide each, cover the scalp
STRAND_WIDTH = 0.006
STRAND_SEGMENTS = 5
SHADES = np.linspace(0.55, 1.25, 6)  # drawn in this order, as the strands on top catch most light
LOCK_RATE = 0.25


def choose_hair_colour(person: np.random.Generator) -> Colour:
    """Draw a person's hair colour, as RGB from 0 to 1."""
    return (person.choice(HAIR_COLOURS) / 255 * person.uniform(0.85, 1.15)).astype(np.float32)


def paint_hair(
    image: Field, relief: Relief, colour: Colour, canvas: Canvas, rng: np.random.Generator
) -> Field:
    """Paint strands of hair onto the image of a head."""
    clearance, length = rng.uniform(-0.05, 0.13), rng.uniform(0.08, 0.3)
    sweep, waviness = rng.uniform(0.3, 1.2), rng.uniform(0.1, 0.5)

    # The number of strands follows the image's size, and must not shift the choices after it.
    (follicles,) = rng.spawn(1)
    roots = _sow(clearance, length, canvas, follicles)
    shade, cover = _draw(_grow(roots, length, sweep, waviness, follicles), canvas)

    scalp = smoothstep(_depth_in_scalp(*canvas.coordinates, clearance), -0.04, 0.12)
    opacity = 1 - (1 - 0.95 * scalp) * (1 - 0.8 * cover)
    sheen = 1 + 0.18 * canvas.noise(rng, 6)
    ear_shadow = 1 - 0.8 * canvas.blur(relief.ear, 0.03)
    brightness = (shade + 0.6 * (1 - cover)) * sheen * ear_shadow
    image = mix(image, brightness[..., None] * colour, opacity * (1 - relief.ear))

    if rng.random() < LOCK_RATE:
        roots = rng.normal((rng.uniform(-0.15, 0.15), -0.62), 0.04, (rng.integers(8, 40), 2))
        shade, cover = _draw(_grow(roots, 0.38, 0.6 * sweep, waviness, rng), canvas)
        image = mix(image, (shade + 0.7 * (1 - cover))[..., None] * colour, 0.9 * cover)
    return image


def _sow(clearance: float, length: float, canvas: Canvas, rng: np.random.Generator) -> Points:
    """Roots on the scalp. Some lie outside the image, where their strands may grow into it."""
    x, y = canvas.coordinates
    low, high = np.array([x.min(), y.min()]) - length / 2, np.array([x.max(), y.max()])
    count = int(STRAND_COVER * np.prod(high - low) * canvas.scale / length)
    roots = rng.uniform(low, high, (count, 2))
    return roots[
        _depth_in_scalp(roots[:, 0], roots[:, 1], clearance) > rng.normal(0.02, 0.03, count)
    ]


def _depth_in_scalp(x: Field, y: Field, clearance: float) -> Field:
    """Positive beyond the hairline, which arches over the ear from the sideburn to the nape."""
    beyond_arch = np.hypot(x, 0.85 * np.minimum(y + 0.08, 0)) - 0.36 - clearance
    above_jaw = 0.5 * (0.1 + 0.55 * x - 2 * clearance - y)
    return np.minimum(beyond_arch, above_jaw)


def _grow(
    roots: Points, length: float, sweep: float, waviness: float, rng: np.random.Generator
) -> Points:
    """Trace strands through one flow, so that neighbours run together: (strand, point, 2)."""
    step = length / STRAND_SEGMENTS * rng.uniform(0.5, 1.3, (len(roots), 1))
    unruliness = rng.normal(0, 0.12, len(roots))
    wave, phase = rng.normal(0, 9, 2), rng.uniform(0, 2 * np.pi)
    path = [roots]
    for _ in range(STRAND_SEGMENTS):
        tips = path[-1]
        # Hair is swept back over the ear, and falls straighter beside it.
        heading = sweep * (0.15 + 0.85 * smoothstep(tips[:, 1], -0.1, -0.6))
        heading += unruliness + waviness * np.sin(tips @ wave + phase)
        path.append(tips + step * np.column_stack([np.sin(heading), np.cos(heading)]))
    return np.stack(path, axis=1)


def _draw(strands: Points, canvas: Canvas) -> tuple[Field, Field]:
    """The strands' brightness, which is 0 between them, and the share of each pixel they cover."""
    full = 128  # the grey level of a brightness of 1
    # The third layer is spare: OpenCV doesn't anti-alias lines in images with two.
    layers = np.zeros((canvas.height, canvas.width, 3), np.uint8)
    groups = np.array_split(fixed_point(canvas.to_pixels(strands)), len(SHADES))
    for shade, group in zip(SHADES, groups, strict=True):
        ink = (shade * full, full, 0)
        cv2.polylines(layers, list(group), False, ink, 1, cv2.LINE_AA, SUBPIXEL_BITS)
    # Where a strand is finer than the pixel that it is drawn with, it must be fainter instead.
    gain = np.float32(min(1, STRAND_WIDTH * canvas.scale) / full)
    return gain * layers[..., 0], gain * layers[..., 1]
