"""From images of any size to a network's input."""

from collections.abc import Iterable, Sequence
from typing import Literal

import cv2
import numpy as np
import torch
from torch import Tensor

from auricle.config.base import Settings, Size
from auricle.data.decoding import Pixels, fit_within, resize
from auricle.models.network import Network


class Preprocessing(Settings):
    """How images are placed on a network's canvas and normalised. Colours run from 0 to 1."""

    canvas: Size
    fit: Literal["pad", "stretch"]
    fill: tuple[float, ...]
    mean: tuple[float, ...]
    std: tuple[float, ...]

    def place(self, images: Iterable[Pixels]) -> Tensor:
        """Each image centred on a canvas: bytes, as images × 3 × height × width."""
        images = list(images)
        width, height = self.canvas
        canvases = np.empty((len(images), height, width, 3), np.uint8)
        if self.fit == "pad":
            canvases[:] = np.full(canvases.shape[1:], np.round(np.multiply(self.fill, 255)), "u1")
        for canvas, image in zip(canvases, images, strict=True):
            fitted = (fit_within if self.fit == "pad" else resize)(image, self.canvas)
            top, left = (height - fitted.shape[0]) // 2, (width - fitted.shape[1]) // 2
            canvas[top : top + fitted.shape[0], left : left + fitted.shape[1]] = fitted
        return torch.from_numpy(canvases).permute(0, 3, 1, 2)

    def normalize(self, images: Tensor) -> Tensor:
        """Takes floats from 0 to 1."""
        # Whole rows in the images' layout, since a CPU is slow over three channels at a time.
        row = torch.zeros_like(images[..., :1, :])
        mean, std = (row + constant(each, images).view(3, 1, 1) for each in (self.mean, self.std))
        return (images - mean).div_(std)


def constant(values: Sequence[float], beside: Tensor) -> Tensor:
    """Make a small tensor as `new_tensor` does, without waiting for a GPU's earlier work."""
    return torch.tensor(values, dtype=beside.dtype).to(beside.device, non_blocking=True)


def stretched_for(model: Network) -> Preprocessing:
    """Images stretched to a model's canvas, and normalised as in its pretraining."""
    mean, std = model.pixel_mean, model.pixel_std
    return Preprocessing(canvas=model.canvas, fit="stretch", fill=mean, mean=mean, std=std)


def pixel_statistics(images: Iterable[Pixels]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Each channel's mean and standard deviation, with every image weighing the same."""
    means, deviations = np.stack([cv2.meanStdDev(p) for p in images], axis=1)[..., 0] / 255
    std = np.sqrt((deviations**2).mean(0) + means.var(0))
    return tuple(means.mean(0).tolist()), tuple(std.clip(min=1 / 255).tolist())
