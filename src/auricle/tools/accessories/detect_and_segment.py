"""From boxes to one mask, with SAM 2 (the de-occlusion paper, section III-C)."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from auricle.config.accessory_tools import BoxFilter, DetectAndSegment
from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.models.sam2 import Decode, Encode, load_sam2
from auricle.tools.accessories.annotations import Boxes, accessory_annotation, candidates, distinct
from auricle.tools.accessories.guard import EAR, outline_of_ear, worn_on_the_ear
from auricle.tools.ears.sam2 import segment_ear
from auricle.tools.interface import Annotation, Annotator
from auricle.tools.masks import Mask, grown, resized, working_shape
from auricle.training.precision import inference_format, inferring_in

_BOX_MARGIN = 0.1  # of its size; a mask that runs on beyond it has leaked onto the ear


def load(
    tool: DetectAndSegment,
    folder: Path,
    device: torch.device,
    detectors: Sequence[tuple[BoxFilter, Annotator]],
) -> Annotator:
    """SAM 2, from its weights in `folder`, as a tool that masks what the detectors find."""
    encode = load_sam2(folder, tool.architecture, device, tool.square)
    number_format = inference_format(tool.bfloat16, device)

    def annotate(rows: Sequence[Row], images: Sequence[Pixels]) -> list[Annotation]:
        by_detector = [
            [candidates(found.attributes, settings) for found in detect(rows, images)]
            for settings, detect in detectors
        ]
        with inferring_in(number_format):
            return [
                segment(encode, tool, pixels, boxes)
                for pixels, *boxes in zip(images, *by_detector, strict=True)
            ]

    return annotate


def segment(
    encode: Encode, tool: DetectAndSegment, pixels: Pixels, found: Sequence[Boxes]
) -> Annotation:
    """Mask the accessories that detectors found in one image.

    `found` has each detector's candidates. SAM 2 runs only if one of them counts.
    """
    boxes = np.vstack(found)
    best, boxes = boxes[:, 4].max(initial=0), distinct(boxes[boxes[:, 4] >= 0.5])
    if not len(boxes):
        return accessory_annotation(np.zeros(pixels.shape[:2], bool), best)
    decode, shape = encode(pixels), working_shape(pixels.shape, tool.working_size)
    masks, ear = _masks(decode, boxes, shape), {}
    if tool.find_ear:
        ear = {EAR: outline_of_ear(segment_ear(decode, shape)[0])}
        kept = worn_on_the_ear(pixels, [tidy(mask, tool) for mask in masks], ear)
        masks, boxes = masks[kept], boxes[kept]
    union = resized(tidy(masks.sum(0) > 0, tool), pixels.shape)
    attributes, mask = accessory_annotation(union, best, boxes)
    return Annotation(attributes | ear, mask)


def tidy(mask: Mask, tool: DetectAndSegment) -> Mask:
    """Erode a mask, take its median and dilate it, by the tool's settings."""
    eroded = cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8), iterations=tool.erosion)
    return grown(cv2.medianBlur(eroded, tool.median) > 0, tool.dilation)


def _masks(decode: Decode, boxes: Boxes, shape: tuple[int, int]) -> Mask:
    """For each box, the best-scored of its three masks."""
    logits, scores = decode(boxes[:, :4], np.empty((0, 2)), np.empty(0, bool))
    best = 3 * np.arange(len(boxes)) + scores.reshape(-1, 3).argmax(1)
    masks = np.zeros((len(boxes), *shape), bool)
    for mask, box, answer in zip(masks, boxes, logits[best], strict=True):
        margin = (box[2:4] - box[:2]) * _BOX_MARGIN
        left, top = np.floor((box[:2] - margin).clip(0) * shape[::-1]).astype(int)
        right, bottom = np.ceil((box[2:4] + margin) * shape[::-1]).astype(int)
        window = np.s_[top:bottom, left:right]
        mask[window] = cv2.resize(answer, shape[::-1])[window] > 0
    return masks
