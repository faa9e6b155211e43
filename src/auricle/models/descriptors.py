"""Fixed descriptors as models: LBP and HOG as baselines, and a colour histogram as a control."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from skimage.color import rgb2gray
from skimage.feature import hog, local_binary_pattern
from torch import Tensor, nn

from auricle.data.decoding import Pixels
from auricle.errors import AuricleError
from auricle.models.network import Network

Describe = Callable[[Pixels], NDArray[Any]]

_CANVAS = (64, 96)
_CELLS = (6, 4)  # down and across, whatever the canvas
_SMALLEST = 24
_COLOUR_BINS = (8, 16, 32)  # of each channel. Stored probes name their place here.


def _lbp(pixels: Pixels) -> NDArray[Any]:
    """The 59 uniform patterns of 8 neighbours at a radius of 2, counted in each cell."""
    grey = (rgb2gray(pixels) * 255).round().astype(np.uint8)
    patterns = local_binary_pattern(grey, 8, 2, "nri_uniform").astype(np.intp)
    bands = np.array_split(patterns, _CELLS[0])
    cells = (cell for band in bands for cell in np.array_split(band, _CELLS[1], axis=1))
    return np.concatenate([_histogram(cell, 59) for cell in cells])


def _hog(pixels: Pixels) -> NDArray[Any]:
    cell = tuple(side // (2 * count) for side, count in zip(pixels.shape, _CELLS, strict=False))
    # The constant keeps a flat image from having no direction.
    return np.append(hog(rgb2gray(pixels), 9, cell, (2, 2)), 1e-3)


def _colours(pixels: Pixels, bins: int) -> NDArray[Any]:
    return _histogram((pixels // (256 // bins)) @ np.array([bins**2, bins, 1]), bins**3)


def _histogram(values: NDArray[Any], bins: int) -> NDArray[Any]:
    """As square roots, so that a cosine is the Bhattacharyya coefficient."""
    return np.sqrt(np.bincount(values.ravel(), minlength=bins) / values.size)


# The first of each is the embedding. A probe takes them for stages, and chooses among them.
_DESCRIPTORS: dict[str, list[Describe]] = {
    "lbp": [_lbp],
    "hog": [_hog],
    "colour_histogram": [partial(_colours, bins=bins) for bins in _COLOUR_BINS],
    "colour_histogram_16": [partial(_colours, bins=16)],
    "colour_histogram_32": [partial(_colours, bins=32)],
}


class Descriptor(Network):
    """A fixed function of an image's pixels. It has nothing to learn, and runs on the CPU."""

    pixel_mean, pixel_std = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
    has_fixed_scale = True

    def __init__(self, name: str, num_classes: int, canvas: tuple[int, int] | None) -> None:
        canvas, stages = canvas or _CANVAS, _DESCRIPTORS[name]
        if min(canvas) < _SMALLEST:
            raise AuricleError(f"{name} needs a `canvas` of at least {_SMALLEST} pixels each way.")
        width = len(stages[0](np.zeros((*canvas[::-1], 3), np.uint8)))
        super().__init__(canvas, width, num_classes)
        self._stages = stages
        self.is_control = name.startswith("colour_histogram")
        self.backbone = nn.ParameterList([torch.zeros(1)])  # by which others find its device

    def embed(self, images: Tensor) -> Tensor:
        return _described(images, self._stages[0])

    def feature_maps(self, images: Tensor) -> list[Tensor]:
        return [_described(images, describe)[..., None, None] for describe in self._stages]


def _described(images: Tensor, describe: Describe) -> Tensor:
    batch = (images * 255).round().clamp(0, 255).byte().permute(0, 2, 3, 1).cpu().numpy()
    return torch.from_numpy(np.array(list(map(describe, batch)), np.float32)).to(images.device)
