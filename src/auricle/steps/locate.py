"""The step `locate`: cut the ear out of a photo of a whole head."""

from auricle.config.conditions import Locate
from auricle.data.decoding import Pixels
from auricle.steps.geometry import crop, where_found
from auricle.steps.interface import Apply
from auricle.tools.ears.boxes import EDGES
from auricle.tools.interface import Annotation


def load(step: Locate) -> Apply:
    """Cut each image to its tool's box."""

    def cut(pixels: Pixels, ear: Annotation) -> tuple[float, Pixels]:
        return 0.0, crop(pixels, [ear.attributes[edge] for edge in EDGES], step.margin)

    return where_found(cut)
