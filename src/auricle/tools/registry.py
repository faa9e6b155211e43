"""Loading any tool that annotates images."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from auricle.config import accessory_tools as tools
from auricle.config.schema import AnyTool, GivenTool
from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.models.sam2 import load_sam2
from auricle.tools.accessories.annotations import boxes_annotation, candidates
from auricle.tools.accessories.detect_and_segment import segment
from auricle.tools.accessories.given import load_given
from auricle.tools.ears.loading import load_tool as load_geometry_tool
from auricle.tools.interface import Annotation, Annotator, singly

# A detector's settings, and what runs it or looks up what it found.
Detector = tuple[tools.BoxFilter, Annotator]


def load_tool(
    tool: AnyTool, folder: Path, device: torch.device, detectors: Sequence[Detector] = ()
) -> Annotator:
    """`folder` holds what the tool runs from: its fitted model, its weights, or users' files."""
    if isinstance(tool, GivenTool):
        return load_given(tool, folder)
    match tool:
        case tools.ZeroShot():
            return singly(_zero_shot(tool, folder, device))
        case tools.Yolo():
            from auricle.tools.accessories.yolo import YoloDetector

            return YoloDetector(tool, folder, device)
        case tools.DetectAndSegment():
            return _chain(tool, folder, device, detectors)
        case tools.FastMasker():
            from auricle.tools.accessories.fast_masker import FastMasks

            return FastMasks(tool, folder, device)
        case tools.EarDiffusion():
            raise TypeError("An inpainter annotates nothing; `load_step` loads it.")
        case _:
            return load_geometry_tool(tool, folder, device)


def _zero_shot(
    tool: tools.ZeroShot, folder: Path, device: torch.device
) -> Callable[[Row, Pixels], Annotation]:
    from auricle.models.zero_shot import ZeroShotDetector

    detector = ZeroShotDetector(folder, device, tool.square)

    def detect(_: Row, pixels: Pixels) -> Annotation:
        boxes, scores = detector.detect(
            pixels, tool.prompts, tool.scale, tool.text_threshold, tool.rivals
        )
        return boxes_annotation(np.column_stack([boxes / np.tile(pixels.shape[1::-1], 2), scores]))

    return detect


def _chain(
    tool: tools.DetectAndSegment, folder: Path, device: torch.device, detectors: Sequence[Detector]
) -> Annotator:
    encode = load_sam2(folder, tool.architecture, device)

    def annotate(rows: Sequence[Row], images: Sequence[Pixels]) -> list[Annotation]:
        by_detector = (
            [candidates(found.attributes, settings) for found in detect(rows, images)]
            for settings, detect in detectors
        )
        return [
            segment(encode, tool, pixels, boxes)
            for pixels, *boxes in zip(images, *by_detector, strict=True)
        ]

    return annotate
