"""Exact verification metrics over the cosines of all unordered pairs. See docs/scoring.md."""

import logging
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from auricle.arrays import without_tensors
from auricle.data.score_matrices import why_scores
from auricle.data.subject_ids import doubts_about
from auricle.metrics.counting import Count, count_pairs
from auricle.metrics.labels import Labels
from auricle.metrics.moments import d_prime
from auricle.metrics.pairs import AllPairs
from auricle.metrics.roc import FAR_ONE_IN
from auricle.metrics.threads import thread_count

log = logging.getLogger(__name__)

Metrics: TypeAlias = dict[str, float | None]


class Metric(NamedTuple):
    """A verification metric: its heading in tables, and how it follows from the counted pairs."""

    title: str
    of: Callable[[Count], float | None]  # None if it isn't measurable
    digits: int = 4
    is_rate: bool = True  # from 0 to 1, which its interval then keeps to
    complement: bool = False  # tables show 1 minus it, which is what its title names
    smoothed: Callable[[Count], float] | None = None  # for intervals, if `of` moves in steps


def _tar_at(title: str, one_in: int) -> Metric:
    return Metric(
        title,
        lambda count: count.roc.at_far(one_in)[0],
        complement=True,
        smoothed=lambda c: float(np.interp(1 / one_in, c.roc.far[::-1], c.roc.tar[::-1])),
    )


METRICS = {
    "auc": Metric("AUC", lambda count: count.auc),
    "eer": Metric("EER", lambda count: count.roc.equal_error()[0]),
    **{
        name: _tar_at(f"FNMR at FMR {name.removeprefix('tar_at_far_')}", one_in)
        for name, one_in in FAR_ONE_IN.items()
    },
    "d_prime": Metric("d′", lambda c: d_prime(c.genuine, c.impostor), digits=2, is_rate=False),
}


def score(embeddings: ArrayLike, subjects: Labels, *, threads: int | None = None) -> Metrics:
    """The verification metrics of `embeddings`, which has one row for each label in `subjects`.

    The keys are `auc`, `eer`, `tar_at_far_1e-2`, `tar_at_far_1e-3`, `tar_at_far_1e-4`, `d_prime`,
    `genuine_pairs` and `impostor_pairs`. What is not measurable is None: a TAR with fewer than
    1 / FAR impostor pairs, or d′ where no score varies. Labels that may be one person, such as
    `Bob` and `bob`, and embeddings that look like a matrix of scores get a warning in the log.
    """
    pairs = AllPairs(embeddings, subjects)
    for doubt in doubts_about(pairs.subject_names):
        log.warning(doubt)
    if sign := why_scores(np.asarray(without_tensors(embeddings))):
        log.warning("The embeddings look like a matrix of scores, since %s.", sign)
    return metrics_of(count_pairs(pairs, thread_count(threads)))


def metrics_of(count: Count) -> Metrics:
    """Each of `METRICS`, and the numbers of pairs."""
    return {
        **{name: metric.of(count) for name, metric in METRICS.items()},
        "genuine_pairs": count.genuine.count,
        "impostor_pairs": count.impostor.count,
    }
