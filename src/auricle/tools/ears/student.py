"""A small network that learns ear masks from a teacher's, and then does whole datasets."""

import logging
from collections.abc import Sequence
from pathlib import Path

import torch

from auricle.config.tools import Student
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row
from auricle.errors import AuricleError
from auricle.files import write_json
from auricle.tools.interface import Annotation, mask_annotation
from auricle.tools.masks import mask_from_logits
from auricle.training.checkpoint import Checkpoint
from auricle.training.inputs import load_predictor
from auricle.training.segmenting import fit_segmenter

log = logging.getLogger(__name__)

_SURE = 2.0  # a logit beyond which a pixel counts as decided


def fit_student(
    tool: Student,
    samples: Sequence[ImageSet],
    labels: Sequence[ImageSet],
    out: Path,
    *,
    device: torch.device,
    weights: Path | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Train the student on a teacher's ear masks, and save it in `out`.

    `labels` are the teacher's annotations of `samples`.
    """
    training_samples = [
        (images[image_id], masks[image_id] > 0)
        for images, masks in zip(samples, labels, strict=True)
        for image_id in trusted_ids(masks, tool.min_confidence)
    ]
    offered = sum(map(len, labels))
    if len(training_samples) < max(2, offered // 4):
        raise AuricleError(
            f"Only {len(training_samples)} of the teacher's {offered} masks are plausible and "
            "confident. If the images show whole heads, add a `locate` step; or lower "
            "`min_confidence`."
        )
    log.info("Learning from %d of the teacher's %d masks", len(training_samples), offered)
    checkpoint = checkpoint and checkpoint.of_data(*(s.fingerprint for s in [*samples, *labels]))
    fit_segmenter(
        tool, training_samples, out, device=device, weights=weights, checkpoint=checkpoint
    )
    write_json(out / "lessons.json", {"offered": offered, "kept": len(training_samples)})


def trusted_ids(masks: ImageSet, min_confidence: float) -> list[str]:
    """The ids of the teacher's masks that are plausible and confident enough to learn from."""
    attributes = masks.manifest
    return attributes["id"][
        (attributes["status"] == "ok") & (attributes["confidence"] >= min_confidence)
    ].tolist()


class StudentMasker:
    """Makes ear masks with a fitted student."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self._predict = load_predictor(folder, device)

    def __call__(self, rows: Sequence[Row], images: Sequence[Pixels]) -> list[Annotation]:
        """The confidence is the share of the mask that a stricter threshold would keep."""
        answers = self._predict(images)[:, 0].numpy()
        return [
            mask_annotation(
                mask_from_logits(logits, image.shape),
                float((logits > _SURE).sum() / (logits > -_SURE).sum().clip(min=1)),
            )
            for logits, image in zip(answers, images, strict=True)
        ]
