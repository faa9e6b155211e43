"""The step `diffusion`: inpaint accessories with a diffusion model."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from auricle.config.conditions import Diffusion
from auricle.data.decoding import Pixels, resize
from auricle.files import read_json
from auricle.models.weights_io import misfit, require_none_missing
from auricle.steps.interface import Apply
from auricle.steps.restoring import restoring
from auricle.tools.accessories.ear_diffusion import load_ear_diffusion
from auricle.tools.accessories.inpainting import Inpainter
from auricle.tools.masks import Mask


def load(step: Diffusion, model: Path, device: torch.device) -> Apply:
    """Fill each mask with the pipeline or the fitted `ear_diffusion` tool in the folder `model`."""
    inpainter = load_pipeline if step.is_pipeline else load_ear_diffusion
    return restoring(step, inpainter(step, model, device))


def load_pipeline(step: Diffusion, folder: Path, device: torch.device) -> Inpainter:
    """One of diffusers' inpainting pipelines, from its folder."""
    from diffusers import AutoPipelineForInpainting

    has_only_halves = all(".fp16." in file.name for file in folder.glob("unet/*.safetensors"))
    try:
        if not (folder / "unet").is_dir():
            raise ValueError("only pipelines with a U-Net are supported")
        options: dict[str, Any] = {"local_files_only": True, "use_safetensors": True}
        options["variant"] = "fp16" if has_only_halves else None
        networks = {}
        for name, kind in _networks_of(folder).items():  # a pipeline doesn't say what is missing
            networks[name], notes = kind.from_pretrained(
                folder, subfolder=name, output_loading_info=True, **options
            )
            require_none_missing(notes["missing_keys"], folder)
        # The safety checker would blacken close-ups of skin.
        pipeline = AutoPipelineForInpainting.from_pretrained(
            folder, safety_checker=None, **networks, **options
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


def _networks_of(folder: Path) -> dict[str, Any]:
    """The class of each of a pipeline's networks that is diffusers' own, by its name there."""
    import diffusers

    kinds = {
        name: getattr(diffusers, entry[1], None)
        for name, entry in read_json(folder / "model_index.json").items()
        if isinstance(entry, list) and entry[0] == "diffusers"
    }
    return {
        name: kind for name, kind in kinds.items() if kind and issubclass(kind, torch.nn.Module)
    }
