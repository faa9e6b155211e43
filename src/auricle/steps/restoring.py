"""What the steps that replace accessories share: the gate and the guard before inpainting."""

from functools import partial

import cv2
import numpy as np

from auricle.config.conditions import Gate, Restore
from auricle.data.decoding import Pixels
from auricle.steps.interface import FILLED, Apply, Outcome
from auricle.tools.accessories.guard import without_the_ear
from auricle.tools.accessories.inpainting import Inpainter, inpaint
from auricle.tools.interface import Annotation
from auricle.tools.masks import Mask, resized

RESTORED = "restored"
PARTLY_RESTORED = "partly_restored"  # the guard has refused some of the mask's pieces
CHANGED = (RESTORED, PARTLY_RESTORED)


def restoring(step: Restore, inpainter: Inpainter) -> Apply:
    """The step that fills each image's accessory mask with an inpainter."""
    return partial(restore, inpainter, step.gate, guard=step.guards)


def restore(
    inpainter: Inpainter,
    gate: Gate | None,
    pixels: Pixels,
    annotation: Annotation,
    guard: bool = False,
) -> Outcome:
    """Inpaint one image if its mask passes the gate. An unoccluded image's status is `ok` too."""
    attributes, mask = annotation
    assert mask is not None
    outcome = decide(gate, hole := resized(mask > 0, pixels.shape), attributes["confidence"])
    if guard and outcome == RESTORED:
        spared = without_the_ear(pixels, hole, attributes)
        if not spared.any():
            outcome = "covers_ear"
        elif spared.sum() < hole.sum():
            outcome, hole = PARTLY_RESTORED, spared
    filled = hole if outcome in CHANGED else np.zeros_like(hole)
    done = {"status": "ok", "restoration": outcome, "accessory_fraction": hole.mean()}
    return done | {FILLED: filled}, inpaint(inpainter, pixels, filled)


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
