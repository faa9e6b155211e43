"""Exact verification metrics over the cosines of all unordered pairs. See docs/scoring.md."""

import logging
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from auricle.arrays import without_tensors
from auricle.config.metrics import VERIFICATION_METRICS
from auricle.data.score_matrices import why_scores
from auricle.data.subject_ids import doubts_about
from auricle.metrics.counting import Count, count_pairs
from auricle.metrics.labels import Labels
from auricle.metrics.pairs import AllPairs
from auricle.metrics.threads import thread_count

log = logging.getLogger(__name__)

Metrics: TypeAlias = dict[str, float | None]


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
    """Each verification metric, and the numbers of pairs."""
    return {
        **{name: metric.of(count) for name, metric in VERIFICATION_METRICS.items() if metric.of},
        "genuine_pairs": count.genuine.count,
        "impostor_pairs": count.impostor.count,
    }
