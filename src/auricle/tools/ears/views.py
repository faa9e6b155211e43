"""Many training views of a few photos: other scales, turns and backgrounds, and no ear at all."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.data.decoding import Pixels, resize

VIEW = 128  # pixels each way
_EAR_HEIGHTS = (18, 112)
_TURN = 35  # degrees
_ELSEWHERE, _COVERED, _CUT_OUT = 0.15, 0.15, 0.4  # shares of the views


class View(NamedTuple):
    """A photo, or a view of one."""

    pixels: Pixels
    box: NDArray[np.float64]  # left, top, right and bottom; NaN without an ear
    left: float  # 1 for a left ear, 0 for a right one, and NaN if that is unknown


def shrunk(photo: View) -> View:
    """With no more pixels than the closest view shows."""
    scale = min(1.0, _EAR_HEIGHTS[1] / float(max(photo.box[2:] - photo.box[:2])))
    height, width = (max(1, round(side * scale)) for side in photo.pixels.shape[:2])
    return View(resize(photo.pixels, (width, height)), photo.box * scale, photo.left)


def draw_view(photo: View, rng: np.random.Generator) -> View:
    """A random view of VIEW × VIEW pixels."""
    centre, size = (photo.box[:2] + photo.box[2:]) / 2, photo.box[2:] - photo.box[:2]
    scale = np.exp(rng.uniform(*np.log(_EAR_HEIGHTS))) / size.max()
    pixels = cv2.GaussianBlur(photo.pixels, (0, 0), max(0.1, 0.4 / scale - 0.3))  # against aliasing
    is_mirrored, kind = rng.random() < 0.5, rng.random()
    turn = cv2.getRotationMatrix2D((0, 0), rng.triangular(-_TURN, 0, _TURN), scale)[:, :2]
    linear = turn * [-1 if is_mirrored else 1, 1] * rng.uniform(0.88, 1.12, 2)
    reach = np.linalg.norm(linear * size / 2, axis=1)  # of the ellipse within the box
    slack = np.maximum(VIEW / 2 - reach, 0)
    place = VIEW / 2 + rng.uniform(-slack, slack)

    def seen(at: NDArray[np.float64]) -> Pixels:
        # OpenCV counts from a pixel's centre, and boxes from its corner.
        matrix = np.column_stack([linear, place - 0.5 - linear @ (at - 0.5)])
        view = cv2.warpAffine(pixels, matrix, (VIEW, VIEW), borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(view, np.uint8)

    def near_the_ear(times: float) -> NDArray[np.float64]:
        offsets = (np.dstack(np.meshgrid(range(VIEW), range(VIEW))) - place) / (reach * times)
        return np.clip(8 * (1.125 - np.linalg.norm(offsets, axis=2, keepdims=True)), 0, 1)

    view, has_ear = seen(centre).astype(float), kind >= _ELSEWHERE + _COVERED
    if not has_ear:  # cheek, eyes or hair, which the ear is then taken out of or covered with
        angle, far = rng.uniform(0, 2 * np.pi), size.max() * rng.uniform(1.6, 3.5)
        shift = far * np.array([np.cos(angle), np.sin(angle)])
        pixels = pixels.copy()
        left, top, right, bottom = (
            np.r_[centre - 0.7 * size, centre + 0.7 * size].clip(0).astype(int)
        )
        pixels[top:bottom, left:right] = np.median(pixels[top:bottom, left:right], axis=(0, 1))
        other = seen(centre + shift)
        view = other if kind < _ELSEWHERE else view + near_the_ear(1.35) * (other - view)
    if rng.random() < _CUT_OUT:
        background = _clutter(rng)
        view = background + near_the_ear(rng.uniform(1.3, 4)) * (view - background)
    box = np.r_[place - reach, place + reach] if has_ear else np.full(4, np.nan)
    return View(view.round().astype(np.uint8), box, abs(photo.left - is_mirrored))


def _clutter(rng: np.random.Generator) -> NDArray[np.float64]:
    """Blotches of colour, with curved edges that are no ears."""
    cells = rng.integers(2, 40)
    blotches = rng.normal(rng.uniform(40, 220, 3), rng.uniform(5, 70), (cells, cells, 3))
    image = cv2.resize(blotches.clip(0, 255).astype(np.uint8), (VIEW, VIEW))
    for _ in range(rng.integers(30)):
        centre, axes = rng.integers(VIEW, size=2), rng.integers(2, VIEW // 2, 2)
        colour = rng.uniform(0, 255) * rng.uniform([0.8, 0.5, 0.4], 1)  # often like skin
        shape = (centre.tolist(), axes.tolist(), rng.uniform(0, 180), 0, rng.uniform(120, 360))
        cv2.ellipse(image, *shape, colour.tolist(), int(rng.choice([-1, 1, 3])), cv2.LINE_AA)
    return image.astype(float)
