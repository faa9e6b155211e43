"""Telling a square matrix of scores or distances from embeddings that happen to be square."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_SAMPLED = 256  # rows and columns
_FEWEST_FOR_TRENDS = 12  # rows; fewer may show one by chance


def why_scores(table: NDArray[Any]) -> str | None:
    """What makes a table look like every image compared with every other, or None."""
    if table.ndim != 2 or table.dtype.kind not in "biuf" or not 2 < len(table) == table.shape[1]:
        return None
    step = -(-len(table) // _SAMPLED)
    with np.errstate(all="ignore"):
        return _sign(table[::step, ::step].astype(np.float64))


def _sign(square: NDArray[np.float64]) -> str | None:
    pairs = np.triu_indices(len(square), 1)
    upper, lower = square[pairs], square.T[pairs]
    if not (upper.any() or lower.any()):
        return None  # one-hot embeddings, whose cosines are these same zeros
    peak = np.abs(upper[np.isfinite(upper)]).max(initial=0)
    if peak and np.allclose(upper, lower, rtol=1e-3, atol=1e-5 * peak):
        return "it is square and symmetric"
    if len(square) > 3 and any(len(np.unique(half)) == 1 for half in (upper, lower)):
        return "it is square and only one half is filled"
    if len(square) < _FEWEST_FOR_TRENDS:
        return None
    own = np.arange(len(square))
    if max((square.argmax(1) == own).mean(), (square.argmin(1) == own).mean()) > 0.75:
        return "it is square and its rows peak on the diagonal"
    return "it is square and nearly symmetric" if np.corrcoef(upper, lower)[0, 1] > 0.8 else None
