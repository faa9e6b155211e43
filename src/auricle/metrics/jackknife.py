"""The verification metrics with each subject left out in turn, along with all of their pairs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from auricle.config.metrics import VERIFICATION_METRICS
from auricle.metrics.cosines import Scores
from auricle.metrics.counting import Count
from auricle.metrics.estimate import Estimate
from auricle.metrics.moments import Moments
from auricle.metrics.pairs import AllPairs, Pairs, Tile
from auricle.metrics.roc import Roc
from auricle.metrics.threads import share_out
from auricle.metrics.verification import Metrics, metrics_of

# By subject: how many of their pairs lie below each threshold, and those pairs' moments.
Tally = tuple[NDArray[np.int64], list[Moments]]


def jackknife(pairs: AllPairs, count: Count, threads: int) -> dict[str, Estimate]:
    """An estimate for each metric that can still be measured without any one subject.

    The shifts are read from the thinned curve. Besides being small it is smooth, and the
    jackknife of a quantile, such as the threshold at a FAR, is not consistent without smoothing.
    """
    roc = count.roc.thinned()
    genuine = by_subject(pairs.genuine, pairs.subject, roc.thresholds, threads)
    impostor = by_subject(pairs.impostor, pairs.subject, roc.thresholds, threads)
    return estimates_from(count, roc, pairs.subject_names, genuine, impostor)


def estimates_from(
    count: Count, roc: Roc, subjects: list[str], of_genuine: Tally, of_impostor: Tally
) -> dict[str, Estimate]:
    """The estimates from each subject's tallies at the thresholds of the thinned curve `roc`."""
    (genuine_below, genuine), (impostor_below, impostor) = of_genuine, of_impostor
    left_out = []
    for subject in range(len(subjects)):
        others = count.genuine - genuine[subject], count.impostor - impostor[subject]
        if not (others[0].count and others[1].count):
            return {}
        curve = Roc(
            roc.thresholds,
            roc.genuine_below - genuine_below[subject],
            roc.impostor_below - impostor_below[subject],
            genuine_pairs=others[0].count,
            impostor_pairs=others[1].count,
        )
        left_out.append(_smooth_metrics(curve, *others))

    exact = metrics_of(count)
    estimates = {}
    for name, whole in _smooth_metrics(roc, count.genuine, count.impostor).items():
        value, without = exact[name], [metrics[name] for metrics in left_out]
        if value is not None and None not in without:
            shifts = (np.array(without) - whole).tolist()
            estimates[name] = Estimate(value, subjects, shifts, VERIFICATION_METRICS[name].is_rate)
    return estimates


def _smooth_metrics(roc: Roc, genuine: Moments, impostor: Moments) -> Metrics:
    count = Count(roc.area(), roc, genuine, impostor)
    measures = {name: metric.smoothed or metric.of for name, metric in VERIFICATION_METRICS.items()}
    return {name: measure(count) for name, measure in measures.items() if measure}


def by_subject(pairs: Pairs, subject: NDArray[np.intp], thresholds: Scores, threads: int) -> Tally:
    """Of the pairs that each subject is in: how many lie below each threshold, and the moments."""
    below = np.zeros((subject[-1] + 1, len(thresholds)), np.int64)
    moments = [Moments()] * len(below)
    lock = Lock()

    def work(tiles: Sequence[Tile]) -> None:
        for tile in tiles:
            for owner, scores in _scores_by_subject(pairs, subject, tile):
                scores.sort()
                found, spread = scores.searchsorted(thresholds), Moments.of(scores)
                with lock:
                    below[owner] += found
                    moments[owner] += spread

    share_out(work, pairs.tiles(), threads)
    return below, moments


def _scores_by_subject(
    pairs: Pairs, subject: NDArray[np.intp], tile: Tile
) -> Iterator[tuple[int, Scores]]:
    """A pair goes to both of its subjects, but only once to a subject who is on both sides."""
    cells, mask = pairs.cosines.between(*tile), pairs.mask(tile)
    for owner, rows in _runs(subject[tile.rows]):
        yield owner, cells[rows][mask[rows]]
    for owner, columns in _runs(subject[tile.columns]):
        earlier = slice(subject[tile.rows].searchsorted(owner))
        yield owner, cells[earlier, columns][mask[earlier, columns]]


def _runs(subject: NDArray[np.intp]) -> Iterator[tuple[int, slice]]:
    edges = np.flatnonzero(np.diff(subject, prepend=-1, append=-1)).tolist()
    for start, stop in pairwise(edges):
        yield int(subject[start]), slice(start, stop)
