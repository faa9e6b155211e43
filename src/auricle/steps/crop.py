"""The step `crop`: cut an image to its ear, without turning it."""

from auricle.config.conditions import Crop
from auricle.steps.geometry import crop, mask_box, where_found
from auricle.steps.interface import Apply


def load(step: Crop) -> Apply:
    """Cut each image to the box of its ear mask."""
    return where_found(lambda pixels, ear: (0.0, crop(pixels, mask_box(ear.found), step.margin)))
