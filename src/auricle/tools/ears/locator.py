"""A small detector that learns ear boxes from a teacher's, and sides from the manifest."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.ops import generalized_box_iou_loss, sigmoid_focal_loss

from auricle.config.tools import EarLocator
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row, rows_of
from auricle.data.spreadsheets import write_csv
from auricle.errors import AuricleError
from auricle.files import write_json
from auricle.models import build_model
from auricle.models.locator import STRIDE, Cells, Locator
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import load_model, save_model
from auricle.tools.ears.boxes import EDGES, MIN_SIDE, box_annotation
from auricle.tools.ears.views import View, draw_view, shrunk
from auricle.tools.interface import Annotation
from auricle.training.augmentation import recolor
from auricle.training.checkpoint import Checkpoint
from auricle.training.inputs import predict
from auricle.training.loop import train

log = logging.getLogger(__name__)

_LEFT = {"left": 1.0, "right": 0.0}


def fit_locator(
    tool: EarLocator,
    samples: Sequence[ImageSet],
    labels: Sequence[ImageSet],
    out: Path,
    *,
    device: torch.device,
    weights: Path | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Train the locator on `labels`, the teacher's boxes in `samples`, and save it in `out`."""
    photos = [
        shrunk(View(images[row["id"]], np.array([found[edge] for edge in EDGES]), side))
        for images, boxes in zip(samples, labels, strict=True)
        for row, found in zip(rows_of(images.manifest), rows_of(boxes.manifest), strict=True)
        if found["status"] == "ok"
        for side in [_LEFT.get(row.get("side", ""), math.nan)]
    ]
    offered = sum(map(len, labels))
    if len(photos) < max(2, offered // 4):
        raise AuricleError(
            f"The teacher found an ear in only {len(photos)} of {offered} photos. Lower its "
            "`threshold`, or fit on photos in which ears show."
        )
    log.info("Learning from %d of the teacher's %d boxes", len(photos), offered)
    torch.manual_seed(tool.seed)
    knows_sides = any(not math.isnan(each.left) for each in photos)
    base = build_model(tool.model, 0, tool.canvas, weights)
    model = Locator(base, knows_sides=int(knows_sides)).on(device)
    preprocessing = stretched_for(model).model_copy(update={"fit": "pad"})

    def objective(batch: Tensor) -> dict[str, Tensor]:
        rng = np.random.default_rng(int(torch.randint(2**31, ())))
        views = [draw_view(photos[number], rng) for number in batch.tolist()]
        pixels, boxes, left = (
            torch.from_numpy(np.stack(each)).to(device) for each in zip(*views, strict=True)
        )
        images = recolor(pixels.permute(0, 3, 1, 2) / 255, tool.augmentation)
        return _losses(model.cells(preprocessing.normalize(images)), boxes.float(), left.float())

    checkpoint = checkpoint and checkpoint.of_data(*(s.fingerprint for s in [*samples, *labels]))
    curve = train(
        model, objective, len(photos), tool.training, seed=tool.seed, checkpoint=checkpoint
    )
    save_model(out, model, tool.model, [], preprocessing)
    write_csv(curve, out / "curve.csv")
    write_json(out / "lessons.json", {"offered": offered, "kept": len(photos)})


def _losses(cells: Cells, boxes: Tensor, left: Tensor) -> dict[str, Tensor]:
    """The cells around an ear's centre learn its box and side. All others learn to be silent."""
    middle, size = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    offsets = (cells.centres - middle[:, None]).abs()
    is_on_ear = (offsets <= (size[:, None] / 5).clamp(min=0.6 * STRIDE)).all(2)
    shares = is_on_ear / is_on_ear.sum(1, keepdim=True).clamp(min=1) / len(boxes)
    score = sigmoid_focal_loss(cells.logits, is_on_ear.float(), alpha=-1, reduction="sum")
    score = score / is_on_ear.sum().clamp(min=len(boxes))
    truth = boxes.nan_to_num()[:, None].expand_as(cells.boxes)
    box = (shares * generalized_box_iou_loss(cells.boxes, truth)).sum()
    sides = left.nan_to_num()[:, None].expand_as(cells.left)
    wrong = F.binary_cross_entropy_with_logits(cells.left, sides, reduction="none")
    side = (shares * wrong * ~left.isnan()[:, None]).sum()
    return {"loss": score + 2 * box + side / 2, "box_loss": box, "side_loss": side}


class EarFinder:
    """Finds ear boxes with a fitted locator."""

    def __init__(self, tool: EarLocator, folder: Path, device: torch.device) -> None:
        model, card = load_model(folder)
        self._model, self._preprocessing = model.on(device), card.preprocessing
        self._threshold, self._device = tool.threshold, device

    def __call__(self, rows: Sequence[Row], images: Sequence[Pixels]) -> list[Annotation]:
        answers = predict(self._model, images, self._preprocessing, self._device).tolist()
        return list(map(self._annotation, images, answers))

    def _annotation(self, pixels: Pixels, answer: list[float]) -> Annotation:
        *edges, confidence, left = answer
        size, canvas = np.array(pixels.shape[1::-1]), np.array(self._preprocessing.canvas)
        fitted = np.maximum(1, (size * min(canvas / size)).round())
        corners = (np.reshape(edges, (2, 2)) * canvas - (canvas - fitted) // 2) * size / fitted
        corners = corners.clip(0, size)
        is_found = confidence >= self._threshold and min(corners[1] - corners[0]) >= MIN_SIDE
        found = box_annotation(corners.ravel().tolist() if is_found else None, confidence)
        side = None if not is_found or left == 0.5 else "left" if left > 0.5 else "right"
        told = {"side": side, "side_confidence": max(left, 1 - left) if side else math.nan}
        return Annotation(found.attributes | told)
