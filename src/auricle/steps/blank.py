"""The step `blank`: fill accessories with one colour, as a control for the inpainters."""

from auricle.config.conditions import Blank
from auricle.steps.interface import Apply
from auricle.steps.restoring import restoring
from auricle.tools.accessories.inpainting import blank


def load(step: Blank) -> Apply:
    """Fill each mask with the mean colour of the rest of its image."""
    return restoring(step, blank)
