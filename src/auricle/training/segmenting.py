"""Training a segmenter on images with their masks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from auricle.config.accessory_tools import FastMasker
from auricle.config.tools import Student
from auricle.data.decoding import Pixels, resize
from auricle.data.spreadsheets import write_csv
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import save_model
from auricle.models.segmenter import Segmenter
from auricle.training.augmentation import draw_warps, recolor, warp
from auricle.training.checkpoint import Checkpoint
from auricle.training.loop import train


def fit_segmenter(
    tool: Student | FastMasker,
    training_samples: Sequence[tuple[Pixels, NDArray[np.bool_]]],
    out: Path,
    *,
    device: torch.device,
    weights: Path | None,
    checkpoint: Checkpoint | None,
) -> None:
    """Train a segmenter on images with their masks. Writes the model and curve.csv."""
    torch.manual_seed(tool.seed)
    model = Segmenter(build_model(tool.model, 0, tool.canvas, weights)).on(device)
    preprocessing = stretched_for(model)
    targets = np.stack(
        [resize(mask.astype(np.uint8) * 255, tool.canvas) for _, mask in training_samples]
    )
    canvases = preprocessing.place(pixels for pixels, _ in training_samples)
    stacks = torch.cat([canvases, torch.from_numpy(targets)[:, None]], dim=1)

    def mask_loss(batch: Tensor) -> dict[str, Tensor]:
        stack = stacks[batch].to(device, non_blocking=True) / 255
        images, truth = warp(stack, draw_warps(stack, tool.augmentation), None).split(3, dim=1)
        logits = model(preprocessing.normalize(recolor(images, tool.augmentation)))
        guess = logits.sigmoid()
        shared = (guess * truth).sum((1, 2, 3))
        soft_iou = ((shared + 1) / ((guess + truth).sum((1, 2, 3)) - shared + 1)).mean()
        loss = F.binary_cross_entropy_with_logits(logits, truth) + 1 - soft_iou
        return {"loss": loss, "soft_iou": soft_iou}

    curve = train(
        model, mask_loss, len(stacks), tool.training, seed=tool.seed, checkpoint=checkpoint
    )
    save_model(out, model, tool.model, [], preprocessing)
    write_csv(curve, out / "curve.csv")
