"""Score fusion: embeddings whose cosine is the weighted mean of several models' cosines."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.metrics.cosines import unit_vectors


def fuse(embeddings: Sequence[ArrayLike], weights: Sequence[float]) -> NDArray[np.float32]:
    """Join several models' embeddings, so that their cosine is the weighted mean of the models'.

    Each table has a row for each of the same images. So fusing needs no matrix of scores.
    """
    lengths = np.sqrt(np.divide(weights, sum(weights))).astype(np.float32)
    return np.hstack([unit_vectors(e) * n for e, n in zip(embeddings, lengths, strict=True)])
