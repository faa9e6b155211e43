"""Cosines between embeddings, a block at a time, such that identical vectors tie."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.arrays import without_tensors
from auricle.errors import AuricleError

Scores: TypeAlias = NDArray[np.float32]
Rows: TypeAlias = slice | NDArray[np.intp]

# Up to this many embeddings, exact sums cost too little to do without.
ALWAYS_EXACT = 4096
# Unit vectors in steps of 2**-26 have products and partial sums that float64 holds exactly.
EXACT_STEPS = np.float32(2**26)
ROWS_AT_ONCE = 128


class Cosines:
    """The cosines between embeddings, computed a block at a time.

    The rounding of a float32 matrix product depends on where in the matrix a vector lies, which
    would break the ties between copies. So a set with copies is summed without rounding.
    """

    def __init__(self, unit_vectors: NDArray[np.float32]) -> None:
        seen: dict[bytes, int] = {}
        self._direction = np.array([seen.setdefault(v.tobytes(), len(seen)) for v in unit_vectors])
        self._has_copies = len(seen) < len(unit_vectors)
        self._exact = self._has_copies or len(unit_vectors) <= ALWAYS_EXACT
        self._vectors = unit_vectors
        if self._exact:
            self._vectors = np.rint(unit_vectors * EXACT_STEPS) / EXACT_STEPS

    def between(self, rows: Rows, columns: Rows) -> Scores:
        left, right = self._vectors[rows], self._vectors[columns]
        if not self._exact:
            return left @ right.T
        scores = (left.astype(np.float64) @ right.astype(np.float64).T).astype(np.float32)
        if self._has_copies:
            scores[self._direction[rows, None] == self._direction[columns]] = 1
        return scores


class ScoreMatrix:
    """Cosines that were computed before, in place of their embeddings."""

    def __init__(self, matrix: Scores) -> None:
        self._matrix = matrix

    def __len__(self) -> int:
        return len(self._matrix)

    def __getitem__(self, order: NDArray[np.intp]) -> "ScoreMatrix":
        """The matrix of these images, in this order."""
        return ScoreMatrix(self._matrix[order][:, order])

    def between(self, rows: Rows, columns: Rows) -> Scores:
        return self._matrix[rows][:, columns].copy()


def unit_vectors(embeddings: ArrayLike) -> NDArray[np.float32]:
    """Check the embeddings and scale each to length 1."""
    table = _as_table(embeddings)
    units = np.empty(table.shape, np.float32)
    for start in range(0, len(table), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        vectors = table[rows].astype(np.result_type(table, np.float64))
        peaks = np.abs(vectors).max(axis=1)
        for row in np.flatnonzero(~np.isfinite(peaks) | (peaks == 0)):
            fault = "is all zeros" if peaks[row] == 0 else "holds a NaN or infinite value"
            raise AuricleError(
                f"Row {start + row} (from 0) of the embeddings {fault}, so it has no cosine. "
                "Embed that image again or leave it out."
            )
        vectors /= peaks[:, None]  # or the squares of huge and tiny values would leave the range
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        units[rows] = vectors + 0.0  # turns -0.0 into 0.0, so that copies have equal bytes
    return units


def _as_table(embeddings: ArrayLike) -> NDArray[Any]:
    remedy = "Give a table of real numbers, with one row an image and all rows equally long."
    try:
        table = np.asarray(without_tensors(embeddings))
        if table.dtype == object:
            table = table.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise AuricleError(f"The embeddings are ragged or not numbers. {remedy}") from None
    if table.dtype.kind not in "biuf":
        raise AuricleError(f"The embeddings are of type {table.dtype}. {remedy}")
    if table.ndim != 2 or table.size == 0:
        raise AuricleError(f"The embeddings have the shape {table.shape}. {remedy}")
    return table
