"""A small mask-conditioned diffusion model for ears.

It denoises the difference between the true ear and OpenCV's inpainting of the hole. So it starts
out as good as that inpainting, and spends its little training on the folds that OpenCV can't know.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from diffusers import DDIMScheduler, UNet2DModel
from torch import Tensor, nn

from auricle.config.accessory_tools import EarDiffusion
from auricle.config.conditions import Diffusion
from auricle.data.decoding import Pixels, resize
from auricle.data.image_set import ImageSet
from auricle.data.spreadsheets import write_csv
from auricle.files import read_json, write_json
from auricle.models.saving import load_model
from auricle.models.weights_io import load_all, read_tensors, write_weights
from auricle.tools.accessories.composites import add_accessory
from auricle.tools.accessories.inpainting import Inpainter, telea
from auricle.tools.masks import Mask, grown
from auricle.training.checkpoint import Checkpoint
from auricle.training.loop import train

_TIMESTEPS = 1000
_GAIN = 4.0  # brings the differences to about the noise's size
_FOLD = 2  # pixels that become channels, along each side; a quarter of the work
_MOST_HOLES = 2000
_MOST_COVERED = 0.5


class Denoiser(nn.Module):
    """The network that denoises the hole in an ear's image.

    Images are from -1 to 1, and holes are 1 where something is to be filled.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.unet: Any = UNet2DModel(
            in_channels=7 * _FOLD**2,
            out_channels=3 * _FOLD**2,
            block_out_channels=(width, 2 * width, 2 * width),
            down_block_types=("DownBlock2D",) * 3,
            up_block_types=("UpBlock2D",) * 3,
            layers_per_block=1,
            norm_num_groups=8,
        )
        for tensor in self.get_submodule("unet.conv_out").parameters():
            nn.init.zeros_(tensor)
        self.scheduler: Any = DDIMScheduler(
            _TIMESTEPS,
            beta_schedule="squaredcos_cap_v2",
            prediction_type="sample",
            timestep_spacing="trailing",
            clip_sample=False,
        )

    def forward(self, noisy: Tensor, times: Tensor, filled: Tensor, holes: Tensor) -> Tensor:
        """A guess at the difference, without its noise."""
        stack = F.pixel_unshuffle(torch.cat([noisy * holes, filled, holes], dim=1), _FOLD)
        return F.pixel_shuffle(self.unet(stack, times).sample, _FOLD) * holes


def fit_ear_diffusion(
    tool: EarDiffusion,
    unoccluded: Sequence[ImageSet],
    out: Path,
    *,
    device: torch.device,
    identity_network: Path | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Train the denoiser on unoccluded ears. `identity_network` serves the identity loss."""
    ears = np.stack(
        [resize(images[each], tool.canvas) for images in unoccluded for each in images.ids]
    )
    count = min(_MOST_HOLES, len(ears) * tool.training.epochs // 4 + 1)
    bank = _hole_bank(tool.canvas, count, np.random.default_rng(tool.seed))
    embed = identity_network and _embedder(identity_network, device)
    torch.manual_seed(tool.seed)
    model = Denoiser(tool.width).to(device)

    def denoising_loss(batch: Tensor) -> dict[str, Tensor]:
        drawn = bank[torch.randint(len(bank), (len(batch),)).numpy()]
        clean = ears[batch.numpy()]
        mirrored = (torch.rand(len(batch)) < 0.5).numpy()
        clean[mirrored] = clean[mirrored, :, ::-1]
        truth, filled = _tensor(clean, device), _tensor([*map(telea, clean, drawn)], device)
        holes = torch.from_numpy(drawn)[:, None].to(device).float()
        wanted = (truth - filled) * _GAIN
        # More often noisy than not, since a few sampling steps decide most at the first.
        times = (torch.rand(len(batch), device=device) ** (1 / 3) * (_TIMESTEPS - 1)).round().long()
        noisy = model.scheduler.add_noise(wanted, torch.randn_like(wanted), times)
        guess = model(noisy, times, filled, holes)
        error = (guess - wanted).square().sum() / (3 * holes.sum())
        if not (embed and tool.identity):
            return {"loss": error}
        drift = 1 - F.cosine_similarity(embed(filled + guess / _GAIN), embed(truth)).mean()
        return {"loss": error + tool.identity.weight * drift, "identity": drift}

    checkpoint = checkpoint and checkpoint.of_data(*(images.fingerprint for images in unoccluded))
    curve = train(
        model, denoising_loss, len(ears), tool.training, seed=tool.seed, checkpoint=checkpoint
    )
    out.mkdir(parents=True, exist_ok=True)
    write_weights(model, out / "model.safetensors")
    write_json(out / "model.json", {"canvas": tool.canvas, "width": tool.width})
    write_csv(curve, out / "curve.csv")


def load_ear_diffusion(step: Diffusion, fitted: Path, device: torch.device) -> Inpainter:
    """Load the diffusion model saved in `fitted` as an inpainter."""
    card = read_json(fitted / "model.json")
    model, canvas = Denoiser(card["width"]), tuple(card["canvas"])
    load_all(model, read_tensors(fitted), fitted)
    model.to(device).eval().scheduler.set_timesteps(step.steps)

    @torch.inference_mode()
    def fill(pixels: Pixels, mask: Mask) -> Pixels:
        rough = telea(pixels, mask)
        small, hole = resize(rough, canvas), resize(mask.astype(np.uint8) * 255, canvas) > 127
        if hole.all() or not hole.any():
            return rough
        refilled = telea(small, hole)  # at this size, as in training
        filled = _tensor([refilled], device)
        holes = torch.from_numpy(hole).to(device).float()[None, None]
        noise = torch.Generator().manual_seed(step.seed)
        sample = torch.randn(filled.shape, generator=noise).to(device)
        for time in model.scheduler.timesteps:
            guess = model(sample, time.to(device), filled, holes)
            sample = model.scheduler.step(guess, time, sample).prev_sample
        difference = (guess[0] * 127.5 / _GAIN).permute(1, 2, 0).cpu().numpy()
        difference += refilled.astype(np.float32) - small
        method = cv2.INTER_AREA if mask.size < hole.size else cv2.INTER_CUBIC
        difference = cv2.resize(difference, mask.shape[::-1], interpolation=method)
        return (rough + difference).round().clip(0, 255).astype(np.uint8)

    return fill


def _hole_bank(canvas: tuple[int, int], count: int, rng: np.random.Generator) -> np.ndarray:
    """The training family's shapes, grown and moved about, so that holes fall anywhere."""
    ground, holes = np.zeros((*canvas[::-1], 3), np.uint8), list[Mask]()
    while len(holes) < count:
        shape = add_accessory(ground, np.ones(canvas[::-1], bool), rng).mask
        hole = grown(shape, round(rng.uniform(0, 0.08) * canvas[1]))
        rise = int(rng.integers(round(0.7 * canvas[1]))) if rng.random() < 0.7 else 0
        hole = np.pad(hole[rise:], [(0, rise), (0, 0)])
        if 0 < hole.mean() < _MOST_COVERED:
            holes.append(hole)
    return np.stack(holes)


def _embedder(fitted: Path, device: torch.device) -> Callable[[Tensor], Tensor]:
    network, card = load_model(fitted)
    network.on(device).requires_grad_(False)
    size = card.preprocessing.canvas[::-1]
    return lambda images: network(
        card.preprocessing.normalize(F.interpolate(images / 2 + 0.5, size, mode="bilinear"))
    ).float()  # 16 bits would round a cosine near 1 to 1


def _tensor(images: Sequence[Pixels] | Pixels, device: torch.device) -> Tensor:
    return torch.from_numpy(np.asarray(images)).to(device).permute(0, 3, 1, 2) / 127.5 - 1
