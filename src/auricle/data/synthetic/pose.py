"""Where an ear lies in the image: foreshortening, roll, scale and position."""

import numpy as np
from scipy.spatial.distance import pdist

from auricle.data.synthetic.canvas import Canvas, Points, rotation

HEIGHT_SHARE = (0.66, 0.84)  # of the image, that the ear fills
MARGIN = 0.04  # the least share of the image left free on each side
MAX_SHIFT = 0.07  # from the centre, as a share of the image
LONGEST_CHORDS = 30  # enough that the axis doesn't jump between near ties


def place_ear(
    outline: Points, angle: float, width: int, height: int, rng: np.random.Generator
) -> Canvas:
    """Put the ear wholly on a canvas, with its long axis `angle` degrees from vertical."""
    yaw, pitch, shear = rng.uniform(0.88, 1.06), rng.uniform(0.95, 1), rng.uniform(-0.05, 0.05)
    view = np.array([[yaw, 0], [shear, pitch]])
    # Foreshortening moves the long axis, so the roll is worked out after it.
    matrix = rotation(angle - _long_axis_angle(outline @ view.T)) @ view

    posed = outline @ matrix.T
    extent, middle = np.ptp(posed, axis=0), (posed.min(axis=0) + posed.max(axis=0)) / 2
    size = np.array([width, height])
    room = size * (1 - 2 * MARGIN)
    scale = min(rng.uniform(*HEIGHT_SHARE) * height / extent[1], room[0] / extent[0])
    slack = np.minimum((room - scale * extent) / 2, MAX_SHIFT * size)
    centre = (size - 1) / 2 + slack * rng.uniform(-1, 1, 2)
    return Canvas(width, height, scale * matrix, centre - scale * middle)


def _long_axis_angle(outline: Points) -> float:
    """The mean direction of the longest chords, in degrees anticlockwise from vertical."""
    longest = np.argpartition(pdist(outline), -LONGEST_CHORDS)[-LONGEST_CHORDS:]
    starts, ends = np.triu_indices(len(outline), k=1)
    chords = outline[ends[longest]] - outline[starts[longest]]
    right, down = np.mean(chords * np.sign(chords[:, 1:]), axis=0)
    return float(np.degrees(np.arctan2(right, down)))
