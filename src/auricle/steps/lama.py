"""The step `lama`: inpaint accessories with LaMa, as the de-occlusion paper did."""

import os
from pathlib import Path

import numpy as np
import torch

from auricle.config.conditions import Lama
from auricle.data.decoding import Pixels
from auricle.errors import AuricleError
from auricle.files import sha256_of
from auricle.models.weights_io import misfit, weights_file
from auricle.steps.interface import Apply
from auricle.steps.restoring import restoring
from auricle.tools.accessories.inpainting import Inpainter
from auricle.tools.masks import Mask
from auricle.versions import why_no_lama

_LAMA_MIN_SIDE = 32  # it halves an image three times, and then reflects its border


def load(step: Lama, model: Path, device: torch.device) -> Apply:
    """Fill each mask with the LaMa whose weights are in the folder `model`."""
    file = weights_file(model)
    if step.sha256 and (found := sha256_of(file)) != step.sha256.lower():
        raise AuricleError(
            f"{file} is not run, since its SHA-256 is {found} and not {step.sha256}. Check the "
            f"step's `weights` and `sha256`, or delete {model} to have it fetched again."
        )
    return restoring(step, load_lama(model, device))


def load_lama(folder: Path, device: torch.device) -> Inpainter:
    """Load the TorchScript model in `folder` as an inpainter."""
    if obstacle := why_no_lama():
        raise AuricleError(obstacle)
    try:
        from simple_lama_inpainting import SimpleLama
    except ImportError:
        raise AuricleError(
            "LaMa needs `pip install --no-deps simple-lama-inpainting`, or run with `--sdm conda`."
        ) from None
    os.environ["LAMA_MODEL"] = str(weights_file(folder))  # or it would download its own
    try:
        lama = SimpleLama(device)
    except (RuntimeError, ValueError) as error:
        raise misfit(folder, f"not a TorchScript model: {error}"[:200]) from None

    def fill(pixels: Pixels, mask: Mask) -> Pixels:
        extra = [(0, max(0, _LAMA_MIN_SIDE - side)) for side in mask.shape]
        hole = np.pad(mask, extra, mode="symmetric").astype(np.uint8) * 255
        filled = lama(np.pad(pixels, [*extra, (0, 0)], mode="symmetric"), hole)
        # The library pads to a multiple of 8 as well, and never crops back.
        return np.asarray(filled)[: mask.shape[0], : mask.shape[1]]

    return fill
