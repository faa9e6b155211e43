"""One shot of one person's ear, from shape to finished image."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.data.synthetic.accessories import ACCESSORIES, draw_accessory
from auricle.data.synthetic.canvas import Canvas, Field
from auricle.data.synthetic.hair import choose_hair_colour, paint_hair
from auricle.data.synthetic.pose import place_ear
from auricle.data.synthetic.relief import sculpt
from auricle.data.synthetic.shading import choose_light, choose_skin_tone, paint_skin
from auricle.data.synthetic.shape import EarShape, Traits, make_shape

_Pixel = TypeVar("_Pixel", bound=np.generic)

SIDES = ("left", "right")
MIN_CANVAS_AREA = 128 * 176  # smaller images are drawn at this size and shrunk
SENSOR_NOISE = (0.5, 3.0)  # the range of its standard deviation, in grey levels
EARBUD_TILT = -10.0  # degrees from the long axis: the stem lies in the intertragic notch


@dataclass(frozen=True)
class SyntheticEar:
    """An image of an ear, and the truth about it."""

    pixels: NDArray[np.uint8]  # (height, width, 3) RGB
    ear_mask: NDArray[np.bool_]  # the whole auricle, even where hair or an accessory hides it
    accessory_mask: NDArray[np.bool_]
    side: Literal["left", "right"]  # anatomical: a left ear has its helix on the image's right
    angle: float  # of the mask's longest chords, in degrees anticlockwise from vertical
    accessory: str  # "none", "stud", "hoop", "pendant" or "earbud"


class _Stream(IntEnum):
    """Independent random streams, so that no choice disturbs another."""

    SHAPE = 0
    ASYMMETRY = 1
    COLOURING = 2
    SCENE = 3
    ACCESSORY = 4


def render_ear(
    subject: int,
    shot: int,
    side: Literal["left", "right"],
    *,
    seed: int = 0,
    size: tuple[int, int] = (128, 176),
    max_angle: float = 25.0,
    accessory_rate: float = 0.3,
) -> SyntheticEar:
    """Render one ear. The same arguments always give the same image.

    `seed` and `subject` fix the person; `shot` and `side` vary the pose, light, hair and accessory.
    `size` is (width, height). `accessory_rate` changes no pixel outside the accessory's mask, so
    a rate of 0 gives the unoccluded ear that a perfect inpainter would restore.
    """
    if side not in SIDES:
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    if min(subject, shot, seed) < 0:
        raise ValueError(f"subject, shot and seed must not be negative: {subject}, {shot}, {seed}")
    if min(size) < 1:
        raise ValueError(f"size must be a positive width and height, not {size}")
    if not 0 <= max_angle <= 90:
        raise ValueError(f"max_angle must be from 0 to 90 degrees, not {max_angle}")
    if not 0 <= accessory_rate <= 1:
        raise ValueError(f"accessory_rate must be from 0 to 1, not {accessory_rate}")

    def random(stream: _Stream, *key: int) -> np.random.Generator:
        return np.random.default_rng([stream, seed, subject, *key])

    side_key = SIDES.index(side)
    shape = make_shape(Traits(random(_Stream.SHAPE), random(_Stream.ASYMMETRY, side_key)))
    scene = random(_Stream.SCENE, side_key, shot)
    angle = scene.uniform(-max_angle, max_angle)

    # Every ear is drawn as a left one, and a right ear is mirrored at the end.
    width, height = size
    zoom = max(1, np.sqrt(MIN_CANVAS_AREA / (width * height)))
    canvas = place_ear(shape.outline, angle, round(zoom * width), round(zoom * height), scene)
    pixels, ear_mask = _photograph(shape, canvas, size, random(_Stream.COLOURING), scene)

    accessory, accessory_mask = "none", np.zeros_like(ear_mask)
    wardrobe = random(_Stream.ACCESSORY, side_key, shot)
    if wardrobe.random() < accessory_rate:
        accessory = str(wardrobe.choice(ACCESSORIES))
        pixels, accessory_mask = _wear(accessory, pixels, shape, canvas, angle, wardrobe)

    if side == "right":
        pixels, ear_mask, accessory_mask = (
            _mirror(pixels),
            _mirror(ear_mask),
            _mirror(accessory_mask),
        )
        angle = -angle
    return SyntheticEar(pixels, ear_mask, accessory_mask, side, angle, accessory)


def _photograph(
    shape: EarShape,
    canvas: Canvas,
    size: tuple[int, int],
    person: np.random.Generator,
    scene: np.random.Generator,
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """The unoccluded ear on its head, and its mask."""
    relief, light = sculpt(shape, canvas), choose_light(scene)
    image = paint_skin(relief, choose_skin_tone(person, scene), light, canvas, scene)
    image = paint_hair(image, relief, choose_hair_colour(person), canvas, scene)
    levels = 255 * light.colour * _shrink(image, size)
    levels += scene.uniform(*SENSOR_NOISE) * scene.standard_normal(levels.shape, np.float32)
    return np.rint(levels).clip(0, 255).astype(np.uint8), _shrink(relief.ear, size) > 0.5


def _wear(
    kind: str,
    pixels: NDArray[np.uint8],
    shape: EarShape,
    canvas: Canvas,
    ear_angle: float,
    rng: np.random.Generator,
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """An earbud sits in the concha and turns with the ear; an earring hangs from the lobule."""
    if kind == "earbud":
        anchor, angle = (shape.canal + shape.concha.mean(axis=0)) / 2, ear_angle + EARBUD_TILT
    else:
        anchor, angle = shape.lobule, rng.normal(0, 5)
    shrinkage = len(pixels) / canvas.height
    x, y = (canvas.to_pixels(anchor) + 0.5) * shrinkage - 0.5
    return draw_accessory(pixels, kind, (x, y), canvas.scale * shrinkage, rng, angle=angle)


def _shrink(field: Field, size: tuple[int, int]) -> Field:
    return np.asarray(cv2.resize(field, size, interpolation=cv2.INTER_AREA))


def _mirror(image: NDArray[_Pixel]) -> NDArray[_Pixel]:
    return image[:, ::-1].copy()
