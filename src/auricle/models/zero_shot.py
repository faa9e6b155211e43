"""Zero-shot detectors: OWL-ViT and Grounding DINO, through transformers."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

from auricle.data.decoding import Pixels, fit_within
from auricle.errors import AuricleError
from auricle.models.pretrained import from_folder
from auricle.versions import why_no_grounding_dino

_GREY = 128
_AT_ONCE = 8  # images, for OWL-ViT

# Boxes (left, top, right, bottom) within an image, and their scores, best first.
Detections = tuple[NDArray[np.float64], NDArray[np.float32]]


class _Answer(NamedTuple):
    """What a model says of one square."""

    logits: Tensor  # boxes × columns
    boxes: Tensor  # centres and extents, in shares of the square
    phrases: NDArray[np.int_]  # the prompt that each column belongs to, or -1


class ZeroShotDetector:
    """Finds the boxes in an image that match text prompts.

    Images are shown on a grey square with sides of `square` pixels. That keeps their aspect ratio,
    and these models find little in an image that one object fills.
    """

    def __init__(
        self,
        folder: Path,
        device: torch.device,
        square: int = 768,
        number_format: torch.dtype = torch.float32,
    ) -> None:
        self._model = from_folder(AutoModelForZeroShotObjectDetection, folder).to(device)
        self._is_grounding = "grounding-dino" in self._model.config.model_type
        if self._is_grounding and (obstacle := why_no_grounding_dino(transformers.__version__)):
            raise AuricleError(obstacle)
        self._processor = AutoProcessor.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False
        )
        self._square, self._format = square, number_format
        self._queries = cache(self._encode_prompts)

    def detect(self, pixels: Pixels, prompts: Sequence[str], scale: float = 1.0) -> Detections:
        """The boxes in one image."""
        return self.detect_all([pixels], prompts, scale)[0]

    @torch.inference_mode()
    def detect_all(
        self,
        images: Sequence[Pixels],
        prompts: Sequence[str],
        scale: float = 1.0,
        text_threshold: float = 0.0,
        rivals: Sequence[str] = (),
    ) -> list[Detections]:
        """The boxes in each image.

        An image takes `scale` of the square. A box needs `text_threshold` for some word of the
        prompts, and must fit that word better than any of `rivals`.
        """
        side = self._square
        shown = [fit_within(pixels, (max(1, round(side * scale)),) * 2) for pixels in images]
        ask = self._ground if self._is_grounding else self._query
        answers = ask([_on_square(pixels, side) for pixels in shown], (*prompts, *rivals))
        found = []
        for pixels, fitted, (logits, boxes, phrases) in zip(images, shown, answers, strict=True):
            size = np.array(fitted.shape[1::-1])
            corner = (side - size) // 2
            chances = logits[:, : len(phrases)].sigmoid().cpu().numpy()
            is_rival = phrases >= len(prompts)
            scores = chances[:, ~is_rival].max(1)
            words = chances[:, ~is_rival & (phrases >= 0)].max(1)
            centres, extents = np.split(boxes.cpu().numpy() * side, 2, axis=1)
            kept = ((centres >= corner) & (centres <= corner + size)).all(1)
            kept &= words >= chances[:, is_rival].max(1, initial=text_threshold)
            edges = np.hstack([centres - extents / 2, centres + extents / 2]) - np.tile(corner, 2)
            within = (edges / np.tile(size, 2)).clip(0, 1) * np.tile(pixels.shape[1::-1], 2)
            order = np.argsort(-scores[kept])
            found.append((within[kept][order], scores[kept][order]))
        return found

    def _query(self, squares: list[Pixels], prompts: tuple[str, ...]) -> Iterator[_Answer]:
        """OWL-ViT, whose heads stay in single precision since its scores are small."""
        model = self._model
        for start in range(0, len(squares), _AT_ONCE):
            pixels = self._inputs(images=squares[start : start + _AT_ONCE])["pixel_values"]
            with torch.autocast("cpu", torch.bfloat16, enabled=self._format == torch.bfloat16):
                maps = model.image_embedder(pixels, interpolate_pos_encoding=True)[0].float()
            features = maps.flatten(1, 2)
            logits = model.class_predictor(features, self._queries(prompts)[None])[0]
            boxes = model.box_predictor(features, maps, interpolate_pos_encoding=True)
            for own_logits, own_boxes in zip(logits, boxes, strict=True):
                yield _Answer(own_logits, own_boxes, np.arange(len(prompts)))

    def _encode_prompts(self, prompts: tuple[str, ...]) -> Any:
        clip = getattr(self._model, self._model.config.model_type)
        return clip.get_text_features(**self._inputs(text=[list(prompts)])).pooler_output

    def _ground(self, squares: list[Pixels], prompts: tuple[str, ...]) -> Iterator[_Answer]:
        """Grounding DINO reads one caption, of lower-case phrases that each end in a full stop."""
        caption = " ".join(f"{prompt.lower().replace('.', ' ').strip()}." for prompt in prompts)
        tokenizer = self._processor.tokenizer
        for square in squares:
            inputs = self._inputs(images=square, text=caption)
            tokens = inputs["input_ids"][0].cpu().numpy()
            is_stop = tokens == tokenizer.convert_tokens_to_ids(".")
            is_mark = is_stop | np.isin(tokens, [tokenizer.cls_token_id, tokenizer.sep_token_id])
            answer, phrases = self._model(**inputs), np.where(is_mark, -1, is_stop.cumsum())
            yield _Answer(answer.logits[0], answer.pred_boxes[0], phrases)

    def _inputs(self, **given: Any) -> Any:
        return self._processor(**given, do_resize=False, return_tensors="pt").to(self._model.device)


def _on_square(pixels: Pixels, side: int) -> Pixels:
    square = np.full((side, side, 3), _GREY, np.uint8)
    top, left = (side - len(pixels)) // 2, (side - pixels.shape[1]) // 2
    square[top : top + len(pixels), left : left + pixels.shape[1]] = pixels
    return square
