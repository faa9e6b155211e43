"""The step `opencv`: inpaint accessories by Telea's method."""

from functools import partial

from auricle.config.conditions import OpenCv
from auricle.steps.interface import Apply
from auricle.steps.restoring import restoring
from auricle.tools.accessories.inpainting import telea


def load(step: OpenCv) -> Apply:
    """Fill each mask from the pixels around it."""
    return restoring(step, partial(telea, radius=step.radius))
