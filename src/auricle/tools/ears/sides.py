"""Left or right? Sides are anatomical: in an image of a left ear the helix is on the right.

An image's score is a network's output for it minus that for its mirror, so mirroring an
image always swaps the answer.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from auricle.config.tools import MirrorProbe, SideNetwork
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row, rows_of
from auricle.data.spreadsheets import write_csv
from auricle.errors import AuricleError
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import save_model
from auricle.tools.ears.mirror_probe import fit_mirror_probe
from auricle.tools.interface import Annotation
from auricle.training.checkpoint import Checkpoint
from auricle.training.inputs import as_input, load_predictor
from auricle.training.loop import train

log = logging.getLogger(__name__)

SIDES = ("left", "right")


def fit_sides(
    tool: MirrorProbe | SideNetwork,
    samples: Sequence[ImageSet],
    out: Path,
    *,
    device: torch.device,
    weights: Path | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Fit a side classifier on the images whose side is known, and save it in `out`."""
    images = [(row.get("side"), s[row["id"]]) for s in samples for row in rows_of(s.manifest)]
    lefts = [p if side == "left" else mirror(p) for side, p in images if side in SIDES]
    if not lefts:
        raise AuricleError(
            f"No image of {tool.fit_on} has a known side. Add AMI to the tool's `fit_on`, "
            "or a `side` column to the manifest."
        )
    log.info("Fitting on %d images with known sides, and their mirrors", len(lefts))
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(tool.seed)
    outputs = 0 if isinstance(tool, MirrorProbe) else 1
    model = build_model(tool.model, outputs, tool.canvas, weights).on(device).eval()
    preprocessing = stretched_for(model)
    if isinstance(tool, MirrorProbe):
        unknown = [pixels for side, pixels in images if side not in SIDES]
        model = fit_mirror_probe(tool, model, lefts, unknown, preprocessing)
    else:
        canvases = preprocessing.place(lefts)
        unflipped = tool.augmentation.without_flip()

        def left_beats_mirror(batch: Tensor) -> dict[str, Tensor]:
            inputs = as_input(canvases[batch], preprocessing, device, unflipped)
            left, right = model(torch.cat([inputs, inputs.flip(3)])).chunk(2)
            return {
                "loss": F.softplus(right - left).mean(),
                "accuracy": (left > right).float().mean(),
            }

        checkpoint = checkpoint and checkpoint.of_data(*(each.fingerprint for each in samples))
        curve = train(
            model,
            left_beats_mirror,
            len(lefts),
            tool.training,
            seed=tool.seed,
            checkpoint=checkpoint,
        )
        write_csv(curve, out / "curve.csv")
    save_model(out, model, tool.model, ["left"], preprocessing)


class SideClassifier:
    """Says whether each image shows a left or a right ear."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self._predict = load_predictor(folder, device)

    def __call__(self, rows: Sequence[Row], images: Sequence[Pixels]) -> list[Annotation]:
        """Known sides beat predicted ones."""
        unknown = [p for row, p in zip(rows, images, strict=True) if row.get("side") not in SIDES]
        scores = iter(self.scores(unknown).tolist() if unknown else [])
        return [
            _annotation(row["side"], "known", 1.0)
            if row.get("side") in SIDES
            else _predicted(next(scores))
            for row in rows
        ]

    def scores(self, images: Sequence[Pixels]) -> Tensor:
        """Log-odds of being a left ear."""
        return (self._predict(images) - self._predict([*map(mirror, images)]))[:, 0]


def mirror(pixels: Pixels) -> Pixels:
    """An image flipped left to right."""
    return np.ascontiguousarray(pixels[:, ::-1])


def _predicted(score: float) -> Annotation:
    return _annotation("left" if score > 0 else "right", "predicted", 1 / (1 + np.exp(-abs(score))))


def _annotation(side: str, source: str, confidence: float) -> Annotation:
    return Annotation({"status": "ok", "side": side, "source": source, "confidence": confidence})
