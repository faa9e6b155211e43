"""Fitting, loading and running the tools that find sides and ears."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from tqdm import tqdm

from auricle.config import tools
from auricle.data.image_set import ImageSet, Row, rows_of, shard_of, write_image_set
from auricle.data.pictures import Pixels
from auricle.geometry.annotation import Annotator, mask_annotation, singly
from auricle.geometry.boxes import detect_ear, given_box
from auricle.geometry.given_masks import given_mask
from auricle.geometry.sam_ears import segment_ear
from auricle.geometry.sides import SideClassifier, fit_sides
from auricle.geometry.student import StudentMasker, fit_student
from auricle.models.sam2 import load_sam2
from auricle.training.checkpoint import Checkpoint
from auricle.training.inputs import INFERENCE_BATCH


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


def load_tool(tool: tools.GeometryTool, folder: Path, device: torch.device) -> Annotator:
    """`folder` holds what the tool runs from: its fitted model, its weights, or users' masks."""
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
        case tools.GivenMasks():
            return singly(lambda row, pixels: given_mask(tool, folder, row, pixels))
        case tools.GivenBoxes():
            return singly(lambda row, pixels: given_box(tool, row, pixels))


def annotate_shard(
    annotator: Annotator, images: ImageSet, out: Path, shard: tuple[int, int] = (0, 1)
) -> ImageSet:
    rows = rows_of(shard_of(images.manifest, shard))

    def annotated() -> Iterator[tuple[Row, Pixels | None]]:
        for start in tqdm(range(0, len(rows), INFERENCE_BATCH), "Annotating", disable=None):
            batch = rows[start : start + INFERENCE_BATCH]
            annotations = annotator(batch, [images[row["id"]] for row in batch])
            for row, (facts, mask) in zip(batch, annotations, strict=True):
                yield {"id": row["id"]} | facts, mask

    return write_image_set(out, annotated())
