"""What the steps that replace accessories share: the gate, which decides whether to inpaint."""

from functools import partial

import cv2
import numpy as np

from auricle.config.conditions import Gate, Restore
from auricle.data.decoding import Pixels
from auricle.steps.interface import Apply, Outcome
from auricle.tools.accessories.inpainting import Inpainter, inpaint
from auricle.tools.interface import Annotation
from auricle.tools.masks import Mask, resized

RESTORED = "restored"


def restoring(step: Restore, inpainter: Inpainter) -> Apply:
    """The step that fills each image's accessory mask with an inpainter."""
    return partial(restore, inpainter, step.gate)


def restore(
    inpainter: Inpainter, gate: Gate | None, pixels: Pixels, annotation: Annotation
) -> Outcome:
    """Inpaint one image if its mask passes the gate. An unoccluded image's status is `ok` too."""
    attributes, mask = annotation
    assert mask is not None
    outcome = decide(gate, hole := resized(mask > 0, pixels.shape), attributes["confidence"])
    is_restored = outcome == RESTORED
    done = {"status": "ok", "restoration": outcome, "accessory_fraction": hole.mean()}
    return done, inpaint(inpainter, pixels, hole) if is_restored else pixels


def decide(gate: Gate | None, mask: Mask, confidence: float) -> str:
    """`restored`, or else the reason to leave an image as it is."""
    if not mask.any():
        return "nothing_found"
    if mask.all():
        return "implausible_mask"
    if gate is None:
        return RESTORED
    if confidence < gate.min_confidence:
        return "unsure"
    if mask.mean() < gate.min_area:
        return "too_small"
    blobs = cv2.connectedComponents(mask.astype(np.uint8))[0] - 1
    is_plausible = mask.mean() <= gate.max_area and blobs <= gate.max_blobs
    return RESTORED if is_plausible else "implausible_mask"
