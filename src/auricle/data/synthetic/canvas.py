"""A pixel grid with an ear placed on it, and the smooth fields that are drawn there.

Everything is measured in the *ear frame*: an upright left ear of length 1 around the origin, with
x towards the back of the head and y down. So no drawing depends on the image's size or the pose.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.floating]  # (..., 2), as x and y
Field = NDArray[np.floating]  # (height, width), or (height, width, 3) for colour
Colour = NDArray[np.floating]  # RGB from 0 to 1

SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Canvas:
    """A pixel grid with an ear placed on it.

    A point of the ear frame lands on the pixel `matrix @ point + origin`.
    """

    width: int
    height: int
    matrix: NDArray[np.floating]
    origin: Points

    @cached_property
    def scale(self) -> float:
        """Pixels to an ear length."""
        return float(np.sqrt(np.linalg.det(self.matrix)))

    @cached_property
    def coordinates(self) -> tuple[Field, Field]:
        """The x and y of every pixel in the ear frame."""
        columns = (np.arange(self.width) - self.origin[0]).astype(np.float32)
        rows = (np.arange(self.height) - self.origin[1]).astype(np.float32)[:, None]
        to_x, to_y = np.linalg.inv(self.matrix).astype(np.float32)
        return to_x[0] * columns + to_x[1] * rows, to_y[0] * columns + to_y[1] * rows

    def to_pixels(self, points: Points) -> Points:
        return points @ self.matrix.T + self.origin

    def blur(self, field: Field, sigma: float) -> Field:
        return np.asarray(cv2.GaussianBlur(field, (0, 0), sigma * self.scale))

    def depth_inside(self, polygon: Points) -> Field:
        """The distance to a polygon's edge: positive inside it, negative outside."""
        inside = np.zeros((self.height, self.width), np.uint8)
        cv2.fillPoly(inside, [fixed_point(self.to_pixels(polygon))], 1, shift=SUBPIXEL_BITS)
        inwards = cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_5)
        outwards = cv2.distanceTransform(1 - inside, cv2.DIST_L2, cv2.DIST_MASK_5)
        # Lighting would show every step of the pixels' staircase.
        softness = max(1.35, 0.005 * self.scale)  # pixels
        return np.asarray(cv2.GaussianBlur(inwards - outwards, (0, 0), softness) / self.scale)

    def bumps(self, centres: Points, sigma: ArrayLike, height: ArrayLike = 1.0) -> Field:
        """A sum of Gaussians. They are separable, so one matrix product draws them all."""
        x, y = self.to_pixels(np.atleast_2d(centres)).T
        spread = np.asarray(sigma) * self.scale
        across = _bell((np.arange(self.width)[:, None] - x) / spread)
        down = _bell((np.arange(self.height)[:, None] - y) / spread)
        return (down * np.asarray(height, np.float32)) @ across.T

    def ridge(self, course: Points, sigmas: ArrayLike, heights: ArrayLike) -> Field:
        """A rounded ridge, whose width and height pass evenly through the values given."""
        sigma, height = stretch(sigmas, len(course)), stretch(heights, len(course))
        spacing = np.linalg.norm(np.gradient(course, axis=0), axis=1)
        return self.bumps(course, sigma, height * spacing / (sigma * np.sqrt(2 * np.pi)))

    def noise(self, rng: np.random.Generator, cells: int) -> Field:
        """Smooth noise of about unit variance, with `cells` blotches to an ear length."""
        reach = 2  # ear lengths covered before the pattern repeats
        grid = rng.standard_normal((reach * cells, reach * cells), np.float32)
        placement = np.column_stack([self.matrix / cells, self.to_pixels(np.full(2, -reach / 2))])
        size = (self.width, self.height)
        return np.asarray(cv2.warpAffine(grid, placement, size, borderMode=cv2.BORDER_WRAP))


def smoothstep(values: Field, start: float, end: float) -> Field:
    """Ease from 0 at `start` to 1 at `end`, which may be the smaller."""
    t = np.clip((values - float(start)) / float(end - start), 0, 1)
    return t * t * (3 - 2 * t)


def mix(under: Field, over: Field, opacity: Field) -> Field:
    """Lay a colour or an image over an image."""
    return under + (over.astype(np.float32) - under) * opacity[..., None]


def stretch(values: ArrayLike, count: int) -> NDArray[np.floating]:
    """Interpolate a few evenly spaced values to `count` of them."""
    knots = np.atleast_1d(values)
    return np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(knots)), knots)


def rotation(degrees: float) -> NDArray[np.floating]:
    """The matrix that turns anticlockwise on screen, where y points down."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def fixed_point(pixels: Points) -> NDArray[np.int32]:
    """Coordinates as OpenCV's drawing functions take them with `shift=SUBPIXEL_BITS`."""
    return np.rint(pixels * 2**SUBPIXEL_BITS).astype(np.int32)


def _bell(deviations: Field) -> Field:
    # The far tails are cut off because products of denormal floats are very slow.
    return np.exp(-0.5 * np.minimum(deviations**2, 36), dtype=np.float32)
