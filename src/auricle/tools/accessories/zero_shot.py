"""Accessory boxes from a zero-shot detector, OWL-ViT or Grounding DINO."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from auricle.config.accessory_tools import ZeroShot
from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.models.zero_shot import ZeroShotDetector
from auricle.tools.accessories.annotations import boxes_annotation
from auricle.tools.interface import Annotation, Annotator
from auricle.training.precision import inference_format


def load(tool: ZeroShot, folder: Path, device: torch.device) -> Annotator:
    """The detector whose weights are in `folder`, as a tool."""
    detector = ZeroShotDetector(
        folder, device, tool.square, inference_format(tool.bfloat16, device)
    )

    def detect(_: Sequence[Row], images: Sequence[Pixels]) -> list[Annotation]:
        found = detector.detect_all(
            images, tool.prompts, tool.scale, tool.text_threshold, tool.rivals
        )
        return [
            boxes_annotation(np.column_stack([boxes / np.tile(pixels.shape[1::-1], 2), scores]))
            for pixels, (boxes, scores) in zip(images, found, strict=True)
        ]

    return detect
