"""A small network that learns accessory masks from the published chain and from composites."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit, logit

from auricle.config.accessory_tools import FastMasker
from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.files import write_json
from auricle.tools.accessories.annotations import accessory_annotation
from auricle.tools.accessories.samples import TeacherData, gather_samples
from auricle.tools.interface import Annotation
from auricle.tools.masks import grown, resized, working_shape
from auricle.training.checkpoint import Checkpoint
from auricle.training.inputs import load_predictor
from auricle.training.segmenting import fit_segmenter

TEMPERATURE = 4.0  # its logits reach far, and confidences would otherwise all be 0 or 1


def fit_fast_masker(
    tool: FastMasker,
    teacher_data: TeacherData,
    out: Path,
    *,
    device: torch.device,
    weights: Path | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Train the fast masker. Writes the model, curve.csv and lessons.json to `out`."""
    training_samples, counts = gather_samples(tool, teacher_data, tool.canvas)
    masked = [(each.pixels, each.mask) for each in training_samples if each.mask is not None]
    checkpoint = checkpoint and checkpoint.of_data(*teacher_data.fingerprints)
    fit_segmenter(tool, masked, out, device=device, weights=weights, checkpoint=checkpoint)
    write_json(out / "lessons.json", counts)


class FastMasks:
    """Makes accessory masks with a fitted fast masker."""

    def __init__(self, tool: FastMasker, folder: Path, device: torch.device) -> None:
        self._tool, self._predict = tool, load_predictor(folder, device)

    def __call__(self, rows: Sequence[Row], images: Sequence[Pixels]) -> list[Annotation]:
        answers = self._predict(images)[:, 0].numpy()
        return [
            masks_from_logits(self._tool, logits, image.shape)
            for logits, image in zip(answers, images, strict=True)
        ]


def masks_from_logits(
    tool: FastMasker, logits: NDArray[np.float32], shape: tuple[int, ...]
) -> Annotation:
    """The blobs of likely pixels whose peak reaches the threshold."""
    bar = logit(tool.threshold)
    sureness = expit((logits.max() - bar) / TEMPERATURE)
    if sureness < 0.5:
        return accessory_annotation(np.zeros(shape[:2], bool), sureness)
    logits = np.asarray(cv2.resize(logits, working_shape(shape, tool.working_size)[::-1]))
    _, blobs = cv2.connectedComponents((logits >= min(bar, 0)).astype(np.uint8))
    mask = np.isin(blobs, np.unique(blobs[logits >= min(bar, logits.max())])) & (blobs > 0)
    return accessory_annotation(resized(grown(mask, tool.dilation), shape), sureness)
