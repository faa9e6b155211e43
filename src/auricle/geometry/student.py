"""A small network that learns ear masks from a teacher's, and then does whole datasets."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from auricle.config.tools import Student
from auricle.data.image_set import ImageSet, Row
from auricle.data.pictures import Pixels, resize
from auricle.errors import AuricleError
from auricle.files import write_json
from auricle.geometry.annotation import Annotation, mask_annotation
from auricle.geometry.masks import mask_from_logits
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import save_model
from auricle.models.segmenter import Segmenter
from auricle.training.augmentation import draw_warps, recolor, warp
from auricle.training.checkpoint import Checkpoint
from auricle.training.inputs import load_predictor
from auricle.training.loop import train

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
    """`labels` are the teacher's annotations of `samples`."""
    lessons = [
        (images[image_id], masks[image_id])
        for images, masks in zip(samples, labels, strict=True)
        for image_id in trusted_ids(masks, tool.min_confidence)
    ]
    offered = sum(map(len, labels))
    if len(lessons) < max(2, offered // 4):
        raise AuricleError(
            f"Only {len(lessons)} of the teacher's {offered} masks are plausible and confident. "
            "If the pictures show whole heads, add a `locate` step; or lower `min_confidence`."
        )
    log.info("Learning from %d of the teacher's %d masks", len(lessons), offered)
    torch.manual_seed(tool.seed)
    model = Segmenter(build_model(tool.model, 0, tool.canvas, weights)).on(device)
    preprocessing = stretched_for(model)
    targets = torch.from_numpy(np.stack([resize(mask * 255, tool.canvas) for _, mask in lessons]))
    stacks = torch.cat([preprocessing.place(p for p, _ in lessons), targets[:, None]], dim=1)

    def mask_loss(batch: Tensor) -> dict[str, Tensor]:
        stack = stacks[batch].to(device) / 255
        pictures, truth = warp(stack, draw_warps(stack, tool.augmentation), None).split(3, dim=1)
        logits = model(preprocessing.normalize(recolor(pictures, tool.augmentation)))
        guess = logits.sigmoid()
        shared = (guess * truth).sum((1, 2, 3))
        soft_iou = ((shared + 1) / ((guess + truth).sum((1, 2, 3)) - shared + 1)).mean()
        loss = F.binary_cross_entropy_with_logits(logits, truth) + 1 - soft_iou
        return {"loss": loss, "soft_iou": soft_iou}

    checkpoint = checkpoint and checkpoint.of_data(*(s.fingerprint for s in [*samples, *labels]))
    curve = train(
        model, mask_loss, len(stacks), tool.training, seed=tool.seed, checkpoint=checkpoint
    )
    save_model(out, model, tool.model, [], preprocessing)
    curve.to_csv(out / "curve.csv", index=False)
    write_json(out / "lessons.json", {"offered": offered, "kept": len(lessons)})


def trusted_ids(masks: ImageSet, min_confidence: float) -> list[str]:
    facts = masks.manifest
    return facts["id"][(facts["status"] == "ok") & (facts["confidence"] >= min_confidence)].tolist()


class StudentMasker:
    def __init__(self, fitted: Path, device: torch.device) -> None:
        self._predict = load_predictor(fitted, device)

    def __call__(self, rows: Sequence[Row], pictures: Sequence[Pixels]) -> list[Annotation]:
        """The confidence is the share of the mask that a stricter threshold would keep."""
        answers = self._predict(pictures)[:, 0].numpy()
        return [
            mask_annotation(
                mask_from_logits(logits, picture.shape),
                float((logits > _SURE).sum() / (logits > -_SURE).sum().clip(min=1)),
            )
            for logits, picture in zip(answers, pictures, strict=True)
        ]
