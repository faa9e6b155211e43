"""Zero-shot detectors: OWL-ViT and Grounding DINO, through transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

from auricle.data.pictures import Pixels, fit_within
from auricle.models.pretrained import from_folder

_SQUARE = 768
_GREY = 128


class ZeroShotDetector:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._model = from_folder(AutoModelForZeroShotObjectDetection, folder).to(device)
        self._processor = AutoProcessor.from_pretrained(folder)

    @torch.inference_mode()
    def detect(
        self, pixels: Pixels, prompts: Sequence[str], scale: float = 1.0
    ) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        """Boxes (left, top, right, bottom) within the picture, and their scores, best first.

        The picture is shown at `scale` on a grey square. That keeps its aspect ratio, and these
        models find little in a picture that one object fills.
        """
        shown = fit_within(pixels, (max(1, round(_SQUARE * scale)),) * 2)
        size = np.array(shown.shape[1::-1])
        left, top = corner = (_SQUARE - size) // 2
        square = np.full((_SQUARE, _SQUARE, 3), _GREY, np.uint8)
        square[top : top + size[1], left : left + size[0]] = shown

        inputs = self._processor(images=square, text=self._text(prompts), return_tensors="pt")
        answer = self._model(**inputs.to(self._model.device))
        scores = answer.logits[0].sigmoid().amax(1).cpu().numpy()
        centres, extents = np.split(answer.pred_boxes[0].cpu().numpy() * _SQUARE, 2, axis=1)
        on_picture = ((centres >= corner) & (centres <= corner + size)).all(1)
        edges = [((centres + sign * extents / 2 - corner) / size).clip(0, 1) for sign in (-1, 1)]
        boxes = np.hstack(edges) * np.tile(pixels.shape[1::-1], 2)
        order = np.argsort(-scores[on_picture])
        return boxes[on_picture][order], scores[on_picture][order]

    def _text(self, prompts: Sequence[str]) -> str | list[list[str]]:
        if "grounding-dino" in self._model.config.model_type:
            # It reads one caption, of lower-case phrases that each end in a full stop.
            return " ".join(f"{prompt.lower().rstrip('.')}." for prompt in prompts)
        return [list(prompts)]
