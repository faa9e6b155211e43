"""Training YOLOv10 on accessories, and detecting with it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from auricle.config.accessory_tools import Yolo
from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.data.spreadsheets import write_csv
from auricle.files import write_json
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import save_model
from auricle.models.yolo import YoloNetwork
from auricle.tools.accessories.annotations import Boxes, boxes_annotation, overlapping
from auricle.tools.accessories.samples import TeacherData, gather_samples
from auricle.tools.interface import Annotation
from auricle.training.augmentation import draw_warps, recolor, warp, warp_boxes
from auricle.training.checkpoint import Checkpoint
from auricle.training.hooks import Hook
from auricle.training.inputs import predict
from auricle.training.loop import train

_MOST_COMPARED = 10
_MIN_SIDE = 0.02  # of the canvas; less of a box than this has been cropped away


def fit_yolo(
    tool: Yolo,
    teacher_data: TeacherData,
    out: Path,
    *,
    device: torch.device,
    weights: Path | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Train the detector. Writes its weights, curve.csv and lessons.json to `out`."""
    training_samples, counts = gather_samples(tool, teacher_data, tool.canvas)
    torch.manual_seed(tool.seed)
    model = YoloNetwork(tool.size, tool.canvas)
    if weights:
        model.load_backbone(weights)
    model.on(device)
    preprocessing = stretched_for(model)
    canvases = preprocessing.place(sample.pixels for sample in training_samples)

    def detection_loss(batch: Tensor) -> dict[str, Tensor]:
        images = canvases[batch].to(device) / 255
        warps = draw_warps(images, tool.augmentation)
        drawn = [training_samples[number].boxes for number in batch.tolist()]
        owners = torch.arange(len(batch)).repeat_interleave(torch.tensor([*map(len, drawn)]))
        owners, boxes = owners.to(device), images.new_tensor(np.vstack(drawn))
        boxes = warp_boxes(boxes, warps[owners], tool.canvas)
        kept = (boxes[:, 2:] - boxes[:, :2] >= _MIN_SIDE).all(1)
        inputs = recolor(warp(images, warps, None), tool.augmentation)
        return {"loss": model.loss(inputs, boxes[kept], owners[kept])}

    checkpoint = checkpoint and checkpoint.of_data(*teacher_data.fingerprints)
    curve = train(
        model,
        detection_loss,
        len(training_samples),
        tool.training,
        seed=tool.seed,
        checkpoint=checkpoint,
        hooks=[_HeadWeights(model, tool.training.epochs)],
    )
    save_model(out, model, f"yolov10{tool.size}", [], preprocessing)
    write_csv(curve, out / "curve.csv")
    write_json(out / "lessons.json", counts)


class _HeadWeights(Hook):
    """Moves the loss's weight to the head that predicts, epoch by epoch."""

    def __init__(self, model: YoloNetwork, epochs: int) -> None:
        self._model, self._epochs = model, epochs

    def start_epoch(self, epoch: int) -> None:
        self._model.weigh_heads(epoch, self._epochs)


class YoloDetector:
    """Finds accessory boxes with a fitted YOLOv10."""

    def __init__(self, tool: Yolo, folder: Path, device: torch.device) -> None:
        self._model = YoloNetwork(tool.size, tool.canvas).restore(folder).on(device)
        self._device = device

    def __call__(self, rows: Sequence[Row], images: Sequence[Pixels]) -> list[Annotation]:
        answers = predict(self._both_ways, images, stretched_for(self._model), self._device)
        return [boxes_annotation(_agreed(*views)) for views in answers.double().numpy()]

    def _both_ways(self, images: Tensor) -> Tensor:
        mirrored = self._model(images.flip(3))
        mirrored[..., [0, 2]] = 1 - mirrored[..., [2, 0]]
        return torch.stack([self._model(images), mirrored], dim=1)


def _agreed(plain: Boxes, mirrored: Boxes) -> Boxes:
    """Each box with the mean of its score and its best counterpart's, which chance seldom gives."""
    return np.array(
        [
            [*box[:4], (box[4] + others[overlapping(others, box), 4].max(initial=0)) / 2]
            for boxes, others in ((plain, mirrored), (mirrored, plain))
            for box in boxes[:_MOST_COMPARED]
        ]
    )
