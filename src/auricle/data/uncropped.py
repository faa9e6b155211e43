"""Telling a whole photo from a cut-out ear by its size and shape."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_CAMERA_SHAPES = np.array([1, 4 / 3, 3 / 2, 16 / 9])


def looks_uncropped(widths: ArrayLike, heights: ArrayLike) -> NDArray[np.bool_]:
    """A cut-out ear is smallish and upright. What an image shows, only a network could tell."""
    width, height = np.atleast_1d(widths), np.atleast_1d(heights)
    longer, shorter = np.maximum(width, height), np.minimum(width, height)
    is_camera_shape = np.isclose((longer / shorter)[:, None], _CAMERA_SHAPES, atol=0.01).any(axis=1)
    is_wide = (width > height) & (longer >= 256)
    return is_wide | (is_camera_shape & (longer >= 480)) | (longer >= 1000)
