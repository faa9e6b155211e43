"""Zero-shot detectors: OWL-ViT and Grounding DINO, through transformers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

from auricle.data.decoding import Pixels, fit_within
from auricle.errors import AuricleError
from auricle.models.pretrained import from_folder
from auricle.versions import why_no_grounding_dino

_GREY = 128


class ZeroShotDetector:
    """Finds the boxes in an image that match text prompts.

    Images are shown on a grey square with sides of `square` pixels. That keeps their aspect ratio,
    and these models find little in an image that one object fills.
    """

    def __init__(self, folder: Path, device: torch.device, square: int = 768) -> None:
        self._model = from_folder(AutoModelForZeroShotObjectDetection, folder).to(device)
        self._is_grounding = "grounding-dino" in self._model.config.model_type
        if self._is_grounding and (obstacle := why_no_grounding_dino(transformers.__version__)):
            raise AuricleError(obstacle)
        self._processor = AutoProcessor.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False
        )
        self._square = square

    @torch.inference_mode()
    def detect(
        self,
        pixels: Pixels,
        prompts: Sequence[str],
        scale: float = 1.0,
        text_threshold: float = 0.0,
        rivals: Sequence[str] = (),
    ) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        """Boxes (left, top, right, bottom) within the image, and their scores, best first.

        The image takes `scale` of the square. A box needs `text_threshold` for some word of the
        prompts, and must fit that word better than any of `rivals`.
        """
        side = self._square
        shown = fit_within(pixels, (max(1, round(side * scale)),) * 2)
        size = np.array(shown.shape[1::-1])
        left, top = corner = (side - size) // 2
        square = np.full((side, side, 3), _GREY, np.uint8)
        square[top : top + size[1], left : left + size[0]] = shown

        ask = self._ground if self._is_grounding else self._query
        answer, phrases = ask(square, [*prompts, *rivals])
        chances = answer.logits[0, :, : len(phrases)].sigmoid().cpu().numpy()
        is_rival = phrases >= len(prompts)
        scores, words = chances[:, ~is_rival].max(1), chances[:, ~is_rival & (phrases >= 0)].max(1)
        centres, extents = np.split(answer.pred_boxes[0].cpu().numpy() * side, 2, axis=1)
        kept = ((centres >= corner) & (centres <= corner + size)).all(1)
        kept &= words >= chances[:, is_rival].max(1, initial=text_threshold)
        edges = [((centres + sign * extents / 2 - corner) / size).clip(0, 1) for sign in (-1, 1)]
        boxes = np.hstack(edges) * np.tile(pixels.shape[1::-1], 2)
        order = np.argsort(-scores[kept])
        return boxes[kept][order], scores[kept][order]

    def _query(self, square: Pixels, prompts: Sequence[str]) -> tuple[Any, NDArray[np.int_]]:
        """The answer, and the prompt that each column of its logits belongs to, or -1."""
        inputs = self._inputs(square, [list(prompts)])
        return self._model(**inputs, interpolate_pos_encoding=True), np.arange(len(prompts))

    def _ground(self, square: Pixels, prompts: Sequence[str]) -> tuple[Any, NDArray[np.int_]]:
        # It reads one caption, of lower-case phrases that each end in a full stop.
        inputs = self._inputs(
            square, " ".join(f"{p.lower().replace('.', ' ').strip()}." for p in prompts)
        )
        tokenizer, tokens = self._processor.tokenizer, inputs["input_ids"][0].cpu().numpy()
        is_stop = tokens == tokenizer.convert_tokens_to_ids(".")
        is_mark = is_stop | np.isin(tokens, [tokenizer.cls_token_id, tokenizer.sep_token_id])
        return self._model(**inputs), np.where(is_mark, -1, is_stop.cumsum())

    def _inputs(self, square: Pixels, text: Any) -> Any:
        inputs = self._processor(images=square, text=text, do_resize=False, return_tensors="pt")
        return inputs.to(self._model.device)
