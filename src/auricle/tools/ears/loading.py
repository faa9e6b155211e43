"""Fitting and loading the tools that find sides and ears."""

from collections.abc import Sequence
from pathlib import Path

import torch

from auricle.config import tools
from auricle.data.image_set import ImageSet
from auricle.models.sam2 import load_sam2
from auricle.tools.ears.boxes import detect_ear
from auricle.tools.ears.sam2 import segment_ear
from auricle.tools.ears.sides import SideClassifier, fit_sides
from auricle.tools.ears.student import StudentMasker, fit_student
from auricle.tools.interface import Annotator, mask_annotation, singly
from auricle.training.checkpoint import Checkpoint


def fit_tool(
    tool: tools.FittedTool,
    samples: Sequence[ImageSet],
    labels: Sequence[ImageSet],
    out: Path,
    *,
    device: torch.device,
    weights: Path | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    if isinstance(tool, tools.Student):
        fit_student(
            tool, samples, labels, out, device=device, weights=weights, checkpoint=checkpoint
        )
    else:
        fit_sides(tool, samples, out, device=device, weights=weights, checkpoint=checkpoint)


def load_tool(
    tool: tools.FittedTool | tools.Sam2 | tools.Detector, folder: Path, device: torch.device
) -> Annotator:
    """`folder` holds what the tool runs from: its fitted model or its weights."""
    match tool:
        case tools.MirrorProbe() | tools.SideNetwork():
            return SideClassifier(folder, device)
        case tools.Student():
            return StudentMasker(folder, device)
        case tools.Sam2():
            encode = load_sam2(folder, tool.architecture, device)
            return singly(lambda _, p: mask_annotation(*segment_ear(encode(p), p.shape)))
        case tools.Detector():
            from auricle.models.zero_shot import ZeroShotDetector

            detector = ZeroShotDetector(folder, device)
            return singly(lambda _, pixels: detect_ear(detector, tool, pixels))
