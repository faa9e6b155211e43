"""Search (1:N): how a probe's own identity ranks among those of a gallery."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.arrays import without_tensors
from auricle.errors import AuricleError
from auricle.metrics.cmc import cmc_curve
from auricle.metrics.cosines import Cosines, Scores, unit_vectors
from auricle.metrics.labels import Labels, encode
from auricle.metrics.threads import share_out, thread_count

FPIR_ONE_IN = {"fnir_at_fpir_1e-1": 10, "fnir_at_fpir_1e-2": 100}
SCORES_A_PRODUCT = 2**25
SCORES_IN_CACHE = 2**17
MOST_COMPARISONS = 16  # with more images of one identity, sorting a probe's scores is quicker


@dataclass(frozen=True)
class Searches:
    """The outcome of each probe's search."""

    identities: int  # in the gallery
    # From 1, and a tie takes the worst. It is 0 if the probe's identity isn't enrolled, and above
    # `identities` if it failed.
    rank: NDArray[np.intp]
    top: NDArray[Any]  # the best identity's score
    average_precision: NDArray[np.float64]  # over the gallery's images

    @property
    def mated(self) -> NDArray[np.bool_]:
        return self.rank > 0

    def rates_at(self, threshold: float) -> dict[str, float | None]:
        """FNIR and FPIR, where a score from the threshold up is returned."""
        returned, mated = self.top >= threshold, self.mated
        return {
            "fnir": float(np.mean(~returned[mated] | (self.rank[mated] > 1))),
            "fpir": None if mated.all() else float(returned[~mated].mean()),
        }

    def fnir_at(self, fpir: ArrayLike) -> NDArray[np.float64]:
        """At the lowest thresholds that keep these FPIRs. NaN with too few non-mated probes."""
        others = np.sort(self.top[~self.mated])[::-1]
        allowed = np.floor(np.asarray(fpir) * len(others) + 1e-9).astype(np.intp)
        passed = np.append(others, -np.inf)[allowed]
        found = np.sort(self.top[self.rank == 1])
        returned = len(found) - found.searchsorted(passed, "right")
        return np.where(allowed > 0, 1 - returned / self.mated.sum(), np.nan)

    @property
    def metrics(self) -> dict[str, Any]:
        """`rank1`, `rank5`, `map`, `cmc` from rank 1, and each FNIR, which may be None."""
        cmc = cmc_curve(self.rank[self.mated], self.identities)[: self.identities].tolist()
        fnirs = self.fnir_at([1 / one_in for one_in in FPIR_ONE_IN.values()]).tolist()
        return {
            "rank1": cmc[0],
            "rank5": cmc[:5][-1],
            "map": float(self.average_precision[self.mated].mean()),
            "cmc": cmc,
            **{name: None if v != v else v for name, v in zip(FPIR_ONE_IN, fnirs, strict=True)},
        }


def search(
    embeddings: ArrayLike,
    identities: Labels,
    in_gallery: ArrayLike,
    *,
    fusion: Literal["best", "mean"] = "best",
    threads: int | None = None,
) -> Searches:
    """Search for every row that isn't `in_gallery`, which holds a boolean for each.

    An identity's score is the `best` cosine among its gallery images, or that with their `mean`.
    """
    vectors = unit_vectors(embeddings)
    identity = encode(identities, len(vectors), "identities")[0]
    enrolled = np.asarray(without_tensors(in_gallery))
    if enrolled.dtype != bool or enrolled.shape != identity.shape:
        raise AuricleError("`in_gallery` must hold True or False for each row of the embeddings.")
    gallery = _Gallery(identity, enrolled)
    vectors = vectors[np.concatenate([gallery.rows, np.flatnonzero(~enrolled)])]
    found = gallery.search(Cosines(vectors), thread_count(threads))
    if fusion == "best":
        return found
    means = np.zeros((found.identities, vectors.shape[1]))
    for layer in gallery.layers:
        means[: layer.stop - layer.start] += vectors[layer]
    fused = search(
        np.concatenate([means, vectors[len(gallery.rows) :]]),
        [*range(len(means)), *gallery.own],
        np.arange(len(means) + len(gallery.own)) < len(means),
        threads=threads,
    )
    return Searches(fused.identities, fused.rank, fused.top, found.average_precision)


class _Gallery:
    """A gallery in layers: every identity's first image, then the second ones, and so on.

    Identities with more images come first, so that their best scores are maxima of plain slices.
    """

    def __init__(self, identity: NDArray[np.intp], enrolled: NDArray[np.bool_]) -> None:
        sizes = np.bincount(identity[enrolled], minlength=identity.max() + 1)
        place = np.argsort(np.argsort(-sizes, kind="stable"))
        self.own = np.where(sizes > 0, place, -1)[identity[~enrolled]]  # of each probe
        if not (self.own >= 0).any():
            raise AuricleError(
                "No probe has its identity in the gallery, so there is nothing to find. Check the "
                "roles, and that the labels name people."
            )
        rows = np.flatnonzero(enrolled)
        rows = rows[np.argsort(place[identity[rows]], kind="stable")]
        self.sizes = -np.sort(-sizes[sizes > 0])
        depth = np.arange(len(rows)) - np.repeat(self.sizes.cumsum() - self.sizes, self.sizes)
        self.rows = rows[np.argsort(depth, kind="stable")]
        ends = np.bincount(depth).cumsum()
        self.starts = ends - np.bincount(depth)
        self.layers = list(map(slice, self.starts, ends))

    def search(self, cosines: Cosines, threads: int) -> Searches:
        """`cosines` are of the gallery's rows, followed by the probes."""
        size, probes = len(self.rows), len(self.own)
        found = Searches(
            len(self.sizes), np.zeros(probes, np.intp), np.zeros(probes), np.zeros(probes)
        )
        at_once = int(np.clip(SCORES_A_PRODUCT // size, 1, 2048))
        in_cache = max(1, SCORES_IN_CACHE // size)

        def work(starts: Sequence[int]) -> None:
            for start in starts:
                block = cosines.between(slice(size + start, size + start + at_once), slice(size))
                for first in range(0, len(block), in_cache):
                    scores = block[first : first + in_cache]
                    self._rank(scores, slice(start + first, start + first + len(scores)), found)

        share_out(work, range(0, probes, at_once), threads)
        return found

    def _rank(self, scores: Scores, probes: slice, found: Searches) -> None:
        own = self.own[probes]
        sizes = np.where(own >= 0, self.sizes[own], 0)
        is_own = np.arange(max(1, sizes.max())) < sizes[:, None]
        columns = np.where(is_own, self.starts[: is_own.shape[1]] + own[:, None], 0)
        mates = np.sort(np.where(is_own, np.take_along_axis(scores, columns, 1), -np.inf))[:, ::-1]
        precision = _at_least(mates, mates) / _at_least(scores, mates)
        found.average_precision[probes] = (precision * is_own).sum(1) / sizes.clip(min=1)
        best = scores[:, self.layers[0]]
        for layer in self.layers[1:]:
            some = best[:, : layer.stop - layer.start]
            np.maximum(some, scores[:, layer], out=some)
        found.rank[probes] = _at_least(best, mates[:, :1])[:, 0] * (own >= 0)
        found.top[probes] = best.max(1)


def _at_least(scores: Scores, bars: Scores) -> NDArray[np.intp]:
    """For each row, how many of its scores reach each of its bars."""
    if bars.shape[1] > MOST_COMPARISONS:
        rows = zip(np.sort(scores), bars, strict=True)
        return np.array([len(row) - row.searchsorted(each) for row, each in rows])
    reached = (np.packbits(scores >= bar[:, None], axis=1) for bar in bars.T)
    return np.stack([np.bitwise_count(each).sum(1, dtype=np.intp) for each in reached], axis=1)


def draw_gallery(
    subjects: Labels, identities: Labels, images: int, non_mated: float, seed: int
) -> NDArray[np.bool_]:
    """Which rows are enrolled: some random images of each identity, but for a share of subjects.

    An identity with two images or more always keeps one as a probe.
    """
    people, ids = list(subjects), list(identities)
    subject, names = encode(people, len(people), "subjects")
    identity = encode(ids, len(people), "identities")[0]
    rng, sizes = np.random.default_rng(seed), np.bincount(identity)
    # Those who can't be searched for are left out first, so that a mated probe remains.
    can_mate = np.bincount(subject, sizes[identity] > 1) > 0
    order = np.lexsort((rng.random(len(names)), can_mate))
    strangers = order[: min(round(non_mated * len(names)), max(0, len(names) - 2))]
    rows = np.lexsort((rng.random(len(subject)), identity))
    turn = np.empty(len(rows), np.intp)
    turn[rows] = np.arange(len(rows)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return (turn < np.clip(sizes - 1, 1, images)[identity]) & ~np.isin(subject, strangers)
