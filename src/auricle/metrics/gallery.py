"""Rank-1 identification from embeddings, with one gallery image an identity."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.errors import AuricleError
from auricle.metrics.cosines import Cosines, ScoreMatrix, unit_vectors
from auricle.metrics.labels import Labels, encode

PROBES_AT_ONCE = 512


class Rank1(NamedTuple):
    """The rows that were probes, rising, and whether each found its own identity."""

    probes: NDArray[np.intp]
    hits: NDArray[np.bool_]


def rank1(embeddings: ArrayLike, identities: Labels, *, seed: int | None = None) -> Rank1:
    """Identify each probe by its nearest gallery image.

    The gallery holds each identity's first image, or a random one if there is a `seed`.

    All other images are probes. One that ties with another identity is a miss.
    """
    return next(rank1_draws(embeddings, identities, [seed]))


def rank1_draws(
    embeddings: ArrayLike | ScoreMatrix, identities: Labels, seeds: Iterable[int | None]
) -> Iterator[Rank1]:
    """`rank1` for each of several seeds."""
    vectors = embeddings if isinstance(embeddings, ScoreMatrix) else unit_vectors(embeddings)
    identity, names = encode(identities, len(vectors), "identities")
    if not 1 < len(names) < len(vectors):
        raise AuricleError(
            f"Rank-1 needs two identities or more and a second image of one, but there are "
            f"{len(vectors):,} images of {len(names):,}. Check the labels."
        )
    cosines = vectors if isinstance(vectors, ScoreMatrix) else Cosines(vectors)
    return (_one_draw(cosines, identity, seed) for seed in seeds)


def _one_draw(
    cosines: Cosines | ScoreMatrix, identity: NDArray[np.intp], seed: int | None
) -> Rank1:
    rows = np.arange(len(identity))
    candidates = rows if seed is None else np.random.default_rng(seed).permutation(rows)
    gallery = candidates[np.unique(identity[candidates], return_index=True)[1]]
    probes = np.delete(rows, gallery)

    hits = []
    for start in range(0, len(probes), PROBES_AT_ONCE):
        block = probes[start : start + PROBES_AT_ONCE]
        scores = cosines.between(block, gallery)
        own = np.take_along_axis(scores, identity[block, None], axis=1)
        hits.append((scores >= own).sum(axis=1) == 1)
    return Rank1(probes, np.concatenate(hits))
