"""The step `align`: turn an ear upright (the de-occlusion paper, section V-A)."""

from auricle.config.conditions import Align
from auricle.data.decoding import Pixels
from auricle.steps.geometry import axis_angle, turn_and_crop, where_found
from auricle.steps.interface import Apply
from auricle.tools.interface import Annotation


def load(step: Align) -> Apply:
    """Turn each image until its ear mask's long axis is vertical, and cut it to that mask."""

    def cut(pixels: Pixels, ear: Annotation) -> tuple[float, Pixels]:
        angle = -axis_angle(ear.found, step.chords)
        return angle, turn_and_crop(pixels, ear.found, angle, step.margin, step.fill)

    return where_found(cut)
