"""All pairs' scores without their embeddings: the upper triangle of their matrix, row by row."""

import numpy as np
from scipy.spatial.distance import squareform

from auricle.metrics.cosines import Scores
from auricle.metrics.pairs import AllPairs


def triangle_of(pairs: AllPairs) -> Scores:
    """The very scores that the metrics are counted from, in the order of the embeddings."""
    matrix = np.zeros((len(pairs.order), len(pairs.order)), np.float32)
    for kind in (pairs.genuine, pairs.impostor):
        for tile in kind.tiles():
            np.copyto(matrix[tile], kind.cosines.between(*tile), where=kind.mask(tile))
    places = np.argsort(pairs.order)
    return np.asarray(squareform((matrix + matrix.T)[places][:, places], checks=False))
