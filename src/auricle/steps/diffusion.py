"""LaMa, and diffusers' inpainting pipelines."""

import os
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from auricle.config.conditions import Diffusion
from auricle.data.decoding import Pixels, resize
from auricle.errors import AuricleError
from auricle.models.state import misfit, weights_file
from auricle.tools.accessories.inpainting import Inpainter
from auricle.tools.masks import Mask
from auricle.versions import why_no_lama

_LAMA_MIN_SIDE = 32  # it halves an image three times, and then reflects its border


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


def load_pipeline(step: Diffusion, folder: Path, device: torch.device) -> Inpainter:
    from diffusers import AutoPipelineForInpainting

    has_only_halves = all(".fp16." in file.name for file in folder.glob("unet/*.safetensors"))
    try:
        if not (folder / "unet").is_dir():
            raise ValueError("only pipelines with a U-Net are supported")
        pipeline = AutoPipelineForInpainting.from_pretrained(
            folder,
            local_files_only=True,
            use_safetensors=True,
            variant="fp16" if has_only_halves else None,
            safety_checker=None,  # it would blacken close-ups of skin
        )
    except (OSError, RuntimeError, ValueError) as error:
        raise misfit(folder, f"not an inpainting pipeline: {error}"[:200]) from None
    pipeline.to(device).set_progress_bar_config(disable=True)

    def fill(pixels: Pixels, mask: Mask) -> Pixels:
        side = pipeline.unet.config.sample_size * pipeline.vae_scale_factor
        (filled,) = pipeline(
            prompt=step.prompt,
            image=Image.fromarray(resize(pixels, (side, side))),
            mask_image=Image.fromarray(resize(mask.astype(np.uint8) * 255, (side, side))),
            height=side,
            width=side,
            num_inference_steps=step.steps,
            generator=torch.Generator().manual_seed(step.seed),
        ).images
        return resize(np.asarray(filled), pixels.shape[1::-1])

    return fill
