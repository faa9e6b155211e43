"""What accessory tools say about an image.

A detector's annotation holds all its likely boxes, and its threshold is applied on reading. So a
new threshold runs no detector again.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.config.accessory_tools import BoxFilter
from auricle.config.tools import ToolSettings
from auricle.data.image_set import ImageSet, rows_of
from auricle.tools.interface import Annotation
from auricle.tools.masks import Mask

# Rows of left, top, right and bottom in shares of the image's size, and a score.
Boxes = NDArray[np.float64]

_MOST_BOXES = 20
_OVERLAP = 0.6  # of the smaller box
_UNOCCLUDED_BELOW = 1 / 3  # the confidence of a score at half the threshold


def confidence(scores: ArrayLike, threshold: float) -> NDArray[np.float64]:
    """Scores on one scale for all detectors: 0.5 at the threshold."""
    return np.divide(scores, np.add(scores, threshold))


def boxes_annotation(boxes: Boxes) -> Annotation:
    """The annotation for a detector's boxes, of which it keeps the best."""
    boxes = boxes[(boxes[:, 2:4] > boxes[:, :2]).all(1)]
    best = np.argsort(-boxes[:, 4], kind="stable")[:_MOST_BOXES]
    return Annotation({"boxes": boxes[best].ravel().tolist()})


def distinct(boxes: Boxes) -> Boxes:
    """The boxes, best first, without those that lie mostly within a better one or around it."""
    kept = boxes[:0]
    for box in boxes[np.argsort(-boxes[:, 4], kind="stable")]:
        if not overlapping(kept, box).any():
            kept = np.vstack([kept, box])
    return kept


def overlapping(boxes: Boxes, box: Boxes) -> NDArray[np.bool_]:
    """Which of `boxes` share most of the smaller one's area with `box`."""
    shared = np.minimum(boxes[:, 2:4], box[2:4]) - np.maximum(boxes[:, :2], box[:2])
    return shared.clip(0).prod(1) > _OVERLAP * np.minimum(_areas(boxes), _areas(box))


def _areas(boxes: Boxes) -> NDArray[np.float64]:
    return (boxes[..., 2:4] - boxes[..., :2]).prod(-1)


def boxes_of(attributes: Mapping[str, Any]) -> Boxes:
    """An annotation's boxes, as rows of left, top, right, bottom and score."""
    return np.asarray(attributes.get("boxes", []), float).reshape(-1, 5)


def candidates(attributes: Mapping[str, Any], tool: BoxFilter) -> Boxes:
    """The distinct boxes within the area limit, with confidences. From 0.5 on, they count."""
    boxes = boxes_of(attributes)
    boxes = distinct(boxes[_areas(boxes) <= tool.max_area])
    return np.column_stack([boxes[:, :4], confidence(boxes[:, 4], tool.threshold)])


def accessory_annotation(mask: Mask, sureness: float, boxes: Boxes | None = None) -> Annotation:
    """The annotation for an accessory mask, with its confidence from 0 to 1."""
    attributes = {
        "status": "found" if mask.any() else "nothing_found",
        "confidence": float(sureness),
        "area": float(mask.mean()),
        "boxes": [] if boxes is None else boxes.ravel().tolist(),
    }
    return Annotation(attributes, mask.astype(np.uint8))


def known_annotation(mask: Mask) -> Annotation:
    """The annotation for an accessory mask that is known to be true."""
    return accessory_annotation(mask, float(mask.any()))


def is_unoccluded(attributes: Mapping[str, Any], tool: ToolSettings) -> bool:
    """Whether a tool found nothing, and was nowhere near doing so."""
    if isinstance(tool, BoxFilter):
        return bool(candidates(attributes, tool)[:, 4].max(initial=0) < _UNOCCLUDED_BELOW)
    return attributes["status"] != "found" and attributes["confidence"] < _UNOCCLUDED_BELOW


def unoccluded_ids(images: ImageSet, annotations: ImageSet, tool: ToolSettings) -> list[str]:
    """The ids of the images in which a tool is sure that there is no accessory."""
    attributes = rows_of(annotations.manifest[annotations.manifest["id"].isin(images.ids)])
    return [each["id"] for each in attributes if is_unoccluded(each, tool)]
