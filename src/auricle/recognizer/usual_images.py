"""What the validation images were like, so that a model can tell an image that is unlike them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy.sparse.linalg import svds

from auricle.errors import AuricleError
from auricle.metrics.cosines import unit_vectors

USUAL_IMAGES = "usual_images.safetensors"
FEWEST_SUBJECTS = 3

_MOST_AXES = 8  # more let other things than ears pass
_FOLDS = 10
_PASSING = 0.99  # of the images of people who were left out
_TINY = 1e-12

Array = NDArray[Any]


@dataclass(frozen=True)
class UsualImages:
    """A Gaussian over embeddings of length 1, with a few main axes and one variance for the rest.

    Each subject weighs the same, and there are far fewer axes than subjects. So no one's own
    embedding can be read from it.
    """

    mean: Array
    axes: Array  # one in each row
    variances: Array  # along each axis, and last along any other direction
    bar: float = np.inf  # the greatest usual distance

    @classmethod
    def fit(cls, embeddings: Array, subjects: pd.Series) -> Self:
        """The bar comes from subjects who were left out, as those within lie closer than others."""
        vectors, numbers = unit_vectors(embeddings), subjects.factorize(sort=True)[0]
        count = numbers.max() + 1
        axes = min(_MOST_AXES, (count - FEWEST_SUBJECTS) // 2, vectors.shape[1] - 1)
        distances = np.empty(len(vectors))
        for fold in range(min(_FOLDS, count)):
            out = numbers % _FOLDS == fold
            others = cls(*_gaussian(vectors[~out], numbers[~out], axes))
            distances[out] = others.distances(vectors[out])
        middle, high = np.quantile(distances, [0.5, _PASSING])
        # The fewer the subjects, the further a new one may lie beyond them all.
        return cls(*_gaussian(vectors, numbers, axes), float(high + (high - middle) / count))

    def distances(self, vectors: Array) -> Array:
        """Mahalanobis distances of unit vectors."""
        offsets = vectors - self.mean
        along = np.square(offsets @ self.axes.T)
        across = (np.square(offsets).sum(axis=1) - along.sum(axis=1)).clip(min=0)
        return np.sqrt((np.column_stack([along, across]) / self.variances).sum(axis=1))

    def holds(self, vector: Array) -> bool:
        """Whether an image with this unit vector is like the validation images."""
        return bool(self.distances(vector[None])[0] <= self.bar)

    def save(self, folder: Path) -> None:
        arrays = {name: np.ascontiguousarray(each, np.float32) for name, each in vars(self).items()}
        # That library's own writer would let only its owner read it.
        (folder / USUAL_IMAGES).write_bytes(save(arrays))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            arrays = load_file(folder / USUAL_IMAGES)
            return cls(arrays["mean"], arrays["axes"], arrays["variances"], arrays["bar"].item())
        except (OSError, SafetensorError, KeyError, ValueError):
            raise AuricleError(
                f"{folder / USUAL_IMAGES} is missing or damaged. Copy or export the model again."
            ) from None


def _gaussian(vectors: Array, subjects: Array, count: int) -> tuple[Array, Array, Array]:
    """The mean, so many axes, and the variances."""
    weights = 1 / np.bincount(subjects)[subjects]
    weights /= weights.sum()
    mean = weights @ vectors
    offsets = (vectors - mean) * np.sqrt(weights)[:, None]
    total = np.square(offsets).sum()
    spreads, axes = np.empty(0), np.empty((0, len(mean)))
    if count and total > _TINY:
        _, spreads, axes = svds(
            offsets, count, v0=np.random.default_rng(0).random(min(offsets.shape))
        )
    rest = (total - np.square(spreads).sum()) / (len(mean) - len(axes))
    return mean, axes, np.append(np.square(spreads), rest).clip(min=_TINY)
