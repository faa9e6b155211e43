"""The exact ROC of all pairs in bounded memory.

The curve only turns at a score of the rarer kind of pair, usually the genuine. So with a threshold
at each such score and another just above it, counting the pairs below each threshold gives the
whole curve, ties included. Scores are counted in large sorted blocks and then forgotten.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.metrics.cosines import Scores
from auricle.metrics.moments import Moments, d_prime
from auricle.metrics.pairs import AllPairs, Pairs, Tile
from auricle.metrics.roc import Roc
from auricle.metrics.threads import share_out

# Scores in memory, over all threads. Each block costs a search for every threshold.
SCORES_HELD = 3 * 2**25
SCORES_PER_THRESHOLD = 16
SMALLEST_BLOCK = 2**21
# With more distinct scores of the rarer kind than this, the curve takes several sweeps.
TURNS_PER_SWEEP = 3 * 2**20
THRESHOLDS_PER_SEARCH = 2**11

LOWEST, HIGHEST = np.float32(-2), np.float32(2)  # beyond any cosine, however it was rounded
# These change no metric. They let a calibrated threshold lie in a gap between the turns.
EVEN_THRESHOLDS = np.linspace(-1, 1, 20_001, dtype=np.float32)


@dataclass(frozen=True)
class Count:
    """The outcome of counting all pairs.

    `roc` is only an outline of the curve, while `auc` is the area under all of it.
    """

    auc: float
    roc: Roc
    genuine: Moments
    impostor: Moments

    @property
    def d_prime(self) -> float | None:
        return d_prime(self.genuine, self.impostor)


def count_pairs(pairs: AllPairs, threads: int, keep: ArrayLike = ()) -> Count:
    """Count all pairs' scores into an ROC curve and its exact area.

    The curve's outline has a point at each threshold in `keep`, among others.
    """
    kept = np.asarray(keep, np.float32)
    fixed = _merged(EVEN_THRESHOLDS, kept)
    kinds = pairs.genuine, pairs.impostor
    rarer = min(kinds, key=len)
    auc, floor, moments = 0.0, LOWEST, []
    pieces: list[Roc] = []
    earlier = [0, 0]  # pairs of each kind below the floor
    while floor < HIGHEST:
        thresholds = _thresholds_from(floor, rarer, fixed, threads)
        floor = thresholds[-1]
        below = []
        for kind, before in zip(kinds, earlier, strict=True):
            found, spread = _count_below(thresholds, kind, threads, with_moments=not pieces)
            below.append(np.add(found, before, out=found))
            moments.append(spread)
        earlier = [int(each[-1]) for each in below]
        piece = Roc(thresholds, below[0], below[1], len(pairs.genuine), len(pairs.impostor))
        auc += piece.area()
        wanted = thresholds.searchsorted(kept[kept <= floor])
        pieces.append(piece.at(np.union1d(piece.outline(), wanted)))
        del piece, below, found  # make room for the next sweep
    return Count(min(auc, 1.0), _joined(pieces), moments[0], moments[1])


def _thresholds_from(floor: np.float32, rarer: Pairs, fixed: Scores, threads: int) -> Scores:
    """The thresholds of the next piece of the curve, from `floor` to as far as memory allows."""
    turns, ceiling = np.empty(0, np.float32), HIGHEST
    lock = Lock()

    def keep_lowest(block: Scores) -> None:
        nonlocal turns, ceiling
        lowest = _distinct(block)[:TURNS_PER_SWEEP]
        with lock:
            turns = _merged(turns, lowest)[:TURNS_PER_SWEEP]
            if len(turns) == TURNS_PER_SWEEP:
                ceiling = np.nextafter(turns[-1], HIGHEST)

    _sweep(
        rarer,
        lambda _, scores: _within(scores, floor, ceiling),
        keep_lowest,
        TURNS_PER_SWEEP,
        threads,
    )
    just_above = np.nextafter(turns, HIGHEST)
    between = fixed[(floor < fixed) & (fixed < ceiling)]
    return _merged(np.array([floor, ceiling]), turns, just_above, between)


def _count_below(
    thresholds: Scores, pairs: Pairs, threads: int, with_moments: bool
) -> tuple[NDArray[np.int64], Moments]:
    """How many pairs lie from the first threshold to just below each."""
    below = np.zeros(len(thresholds), np.int64)
    moments: dict[int, Moments] = {}
    lock = Lock()

    def choose(tile: int, scores: Scores) -> Scores:
        if with_moments:
            moments[tile] = Moments.of(scores)
        return _within(scores, thresholds[0], thresholds[-1])

    def count(block: Scores) -> None:
        # Neighbouring thresholds fall in one short stretch of the block, which stays in cache.
        for first in range(0, len(thresholds), THRESHOLDS_PER_SEARCH):
            some = slice(first, first + THRESHOLDS_PER_SEARCH)
            start, stop = block.searchsorted(thresholds[some][[0, -1]])
            found = start + block[start:stop].searchsorted(thresholds[some])
            with lock:
                below[some] += found

    _sweep(pairs, choose, count, SCORES_PER_THRESHOLD * len(thresholds), threads)
    # Summed in tile order, so that threads don't change the result.
    return below, sum((moments[tile] for tile in sorted(moments)), Moments())


def _within(scores: Scores, floor: np.float32, ceiling: np.float32) -> Scores:
    """So that each score is sorted in only one of a curve's sweeps."""
    is_all = floor == LOWEST and ceiling == HIGHEST
    return scores if is_all else scores.compress((floor <= scores) & (scores < ceiling))


def _sweep(
    pairs: Pairs,
    choose: Callable[[int, Scores], Scores],
    visit: Callable[[Scores], None],
    block_size: int,
    threads: int,
) -> None:
    """Show `visit` the scores chosen of each numbered tile, in sorted blocks that it can't keep."""
    block_size = min(max(block_size, SMALLEST_BLOCK), SCORES_HELD // threads, len(pairs))
    tiles = list(enumerate(pairs.tiles()))

    def work(share: Sequence[tuple[int, Tile]]) -> None:
        block, filled = np.empty(block_size, np.float32), 0
        for number, tile in share:
            scores = choose(number, pairs.scores(tile))
            while len(scores):
                fitting, scores = np.split(scores, [block_size - filled])
                block[filled : filled + len(fitting)] = fitting
                filled += len(fitting)
                if filled == block_size:
                    block.sort()
                    visit(block)
                    filled = 0
        if filled:
            block[:filled].sort()
            visit(block[:filled])

    share_out(work, tiles, threads)


def _distinct(rising: Scores) -> Scores:
    is_new = np.ones(len(rising), bool)
    is_new[1:] = rising[1:] != rising[:-1]
    return rising[is_new]


def _merged(*scores: Scores) -> Scores:
    joined = np.concatenate(scores)
    joined.sort()
    return _distinct(joined)


def _joined(pieces: Sequence[Roc]) -> Roc:
    return Roc(
        np.concatenate([piece.thresholds for piece in pieces]),
        np.concatenate([piece.genuine_below for piece in pieces]),
        np.concatenate([piece.impostor_below for piece in pieces]),
        pieces[0].genuine_pairs,
        pieces[0].impostor_pairs,
    )
