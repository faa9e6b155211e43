"""SAM 2 behind one small interface, from either of its two libraries."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from auricle.data.decoding import Pixels
from auricle.errors import AuricleError
from auricle.models.weights_io import weights_file

Floats = NDArray[np.floating]
# Takes boxes (n × 4) and points (k × 2) in shares of the image's size, and which points lie
# inside the object. Every box gets all the points, if any. Gives three masks for each box, as
# a square of logits over the whole image, and SAM's guess at each one's IoU.
Decode = Callable[[Floats, Floats, NDArray[np.bool_]], tuple[Floats, Floats]]
# Runs the costly image encoder, once for any number of prompts.
Encode = Callable[[Pixels], Decode]


def load_sam2(
    folder: Path, architecture: str | None, device: torch.device, square: int = 1024
) -> Encode:
    """Load SAM 2 from a folder of weights.

    `architecture` goes with one of Meta's checkpoints. Without it, transformers loads, and
    shows the network images of `square` × `square` pixels.
    """
    if architecture is None:
        return _through_transformers(folder, device, square)
    return _through_meta(weights_file(folder), architecture, device)


def _through_transformers(folder: Path, device: torch.device, side: int) -> Encode:
    from transformers import Sam2ImageProcessor, Sam2Model

    from auricle.models.pretrained import from_folder

    model = from_folder(Sam2Model, folder).to(device)
    # No weight depends on these sizes.
    model.backbone_feature_sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
    model.prompt_encoder.image_embedding_size = (side // 16,) * 2
    model.prompt_encoder.input_image_size = side
    size = {"height": side, "width": side}
    processor = Sam2ImageProcessor.from_pretrained(folder, local_files_only=True, size=size)

    @torch.inference_mode()
    def encode(pixels: Pixels) -> Decode:
        batch = processor(pixels.copy(), input_data_format="channels_last", return_tensors="pt")
        square = batch["pixel_values"].to(device)
        embeddings = model.get_image_embeddings(square)

        @torch.inference_mode()
        def decode(boxes: Floats, points: Floats, inside: NDArray[np.bool_]) -> tuple[Any, Any]:
            prompts = {"input_boxes": square.new_tensor(boxes * side)[None]}
            if len(points):
                prompts |= {
                    "input_points": square.new_tensor(points * side).expand(1, len(boxes), -1, -1),
                    "input_labels": square.new_tensor(inside).long().expand(1, len(boxes), -1),
                }
            answer = model(image_embeddings=embeddings, multimask_output=True, **prompts)
            logits, scores = answer.pred_masks[0].flatten(0, 1), answer.iou_scores.flatten()
            return logits.float().cpu().numpy(), scores.float().cpu().numpy()

        return decode

    return encode


def _through_meta(checkpoint: Path, architecture: str, device: torch.device) -> Encode:
    try:
        from sam2.build_sam import build_sam2
        from sam2.sam2_image_predictor import SAM2ImagePredictor
    except ImportError:
        raise AuricleError(
            "A `.pt` checkpoint needs Meta's `sam2` package (conda-forge calls it sam-2). "
            "Install it, or use `hub:` weights."
        ) from None
    try:
        predictor = SAM2ImagePredictor(build_sam2(architecture, str(checkpoint), str(device)))
    except (OSError, RuntimeError) as error:
        raise AuricleError(
            f"{checkpoint.name} can't be loaded as {architecture} ({str(error)[:200]}). "
            "Check the tool's `architecture`."
        ) from None

    def encode(pixels: Pixels) -> Decode:
        predictor.set_image(pixels.copy())
        size = np.array(pixels.shape[1::-1])

        def decode(boxes: Floats, points: Floats, inside: NDArray[np.bool_]) -> tuple[Any, Any]:
            _, scores, logits = predictor.predict(
                point_coords=np.tile(points * size, (len(boxes), 1, 1)) if len(points) else None,
                point_labels=np.tile(inside, (len(boxes), 1)).astype(int) if len(points) else None,
                box=boxes * np.tile(size, 2),
            )
            # One box gives arrays with an axis less than several do.
            return logits.reshape(-1, *logits.shape[-2:]), scores.ravel()

        return decode

    return encode
