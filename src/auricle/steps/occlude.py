"""The step `occlude`: draw an accessory onto each ear, for a benchmark with a known truth."""

from auricle.config.conditions import Occlude
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome, draws_for
from auricle.tools.accessories.composites import Composite, occlude
from auricle.tools.interface import Annotation
from auricle.tools.masks import Mask


def load(step: Occlude) -> Apply:
    """Draw onto each image whose ear was found and is large enough."""

    def apply(pixels: Pixels, ear: Annotation) -> Outcome:
        if drawn := _occluded(step, pixels, ear):
            return {"status": "ok"}, drawn.pixels
        status = ear.attributes["status"]
        return {"status": "ear_too_small" if status == "ok" else status}, pixels

    return apply


def added_mask(step: Occlude, pixels: Pixels, ear: Annotation) -> Mask | None:
    """Where the step puts an accessory on this image, if it does."""
    return drawn.mask if (drawn := _occluded(step, pixels, ear)) else None


def _occluded(step: Occlude, pixels: Pixels, ear: Annotation) -> Composite | None:
    """The same for the same image, wherever and in whatever order it comes."""
    if ear.attributes["status"] != "ok" or ear.mask is None:
        return None
    return occlude(pixels, ear.found, step.cover, draws_for(pixels, step.seed))
