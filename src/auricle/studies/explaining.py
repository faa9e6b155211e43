"""Which places of two images raise their score, and which lower it.

Each cell of an image gets its Shapley value: what showing it adds to the score, on average over
orders in which the cells are shown. The values add up exactly to the score, less that of a blank
image. Grad-CAM is cheaper, but on a ResNet the places that it marks matter no more than others.
"""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray

from auricle.data.decoding import Pixels
from auricle.models.network import Network
from auricle.models.preprocessing import Preprocessing
from auricle.training.inputs import predict

Shares = NDArray[np.float32]  # of the score, by row and column of cells
Embed = Callable[[Sequence[Pixels]], NDArray[np.float32]]  # as unit vectors

_CELLS = 35
_ORDERS = 2  # each is also taken backwards, which cancels much of its chance


class WeightedNetwork(NamedTuple):
    """One network of a system."""

    network: Network
    preprocessing: Preprocessing
    weight: float


def embedder(members: Sequence[WeightedNetwork], device: torch.device) -> Embed:
    """Embeds images so that their product is the weighted mean of these networks' cosines."""

    total = sum(member.weight for member in members)

    def embed(images: Sequence[Pixels]) -> NDArray[np.float32]:
        # Not by `fuse`, which refuses the zeros that a descriptor gives for a blank image.
        parts = [
            F.normalize(predict(network.embed, images, preprocessing, device))
            * sqrt(weight / total)
            for network, preprocessing, weight in members
        ]
        return torch.cat(parts, dim=1).numpy()

    return embed


def pair_shares(embed: Embed, pair: Sequence[Pixels]) -> list[Shares]:
    """For each of two images, what its cells add to the pair's score."""
    first, second = embed(pair)
    return [_shares(embed, pair[0], second), _shares(embed, pair[1], first)]


def _shares(embed: Embed, image: Pixels, other: NDArray[np.float32]) -> Shares:
    height, width = image.shape[:2]
    rows = int(np.clip(round(sqrt(_CELLS * height / width)), 1, _CELLS))
    columns = _CELLS // rows
    row, column = np.arange(height) * rows // height, np.arange(width) * columns // width
    cell_of_pixel = row[:, None] * columns + column
    blank = image.mean((0, 1)).astype(np.uint8)
    random = np.random.default_rng(0)
    orders = [random.permutation(rows * columns) for _ in range(_ORDERS)]
    shares = np.zeros(rows * columns, np.float32)
    for order in [*orders, *(order[::-1] for order in orders)]:
        turn = np.argsort(order)[cell_of_pixel, None]
        steps = [np.where(turn < shown, image, blank) for shown in range(len(order) + 1)]
        shares[order] += np.diff(embed(steps) @ other) / (2 * _ORDERS)
    return shares.reshape(rows, columns)


def tinted(pair: Sequence[Pixels], shares: Sequence[Shares]) -> list[Pixels]:
    """The images in grey, red where they raise the score and blue where they lower it."""
    strongest = max(float(np.abs(own).max()) for own in shares) or 1.0
    pictures = []
    for image, own in zip(pair, shares, strict=True):
        heat = cv2.resize(own / strongest, image.shape[1::-1])[..., None]
        colour, cover = np.where(heat > 0, [255, 40, 0], [0, 90, 255]), 0.7 * np.abs(heat)
        grey = image.mean(2, keepdims=True)
        pictures.append(((1 - cover) * grey + cover * colour).astype(np.uint8))
    return pictures
