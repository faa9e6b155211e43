"""Exact verification metrics over the cosines of all unordered pairs. See docs/scoring.md."""

from typing import TypeAlias

from numpy.typing import ArrayLike

from auricle.metrics.counting import Count, count_pairs
from auricle.metrics.labels import Labels
from auricle.metrics.moments import d_prime
from auricle.metrics.pairs import AllPairs
from auricle.metrics.roc import FAR_ONE_IN
from auricle.metrics.threads import thread_count

Metrics: TypeAlias = dict[str, float | None]


def score(embeddings: ArrayLike, subjects: Labels, *, threads: int | None = None) -> Metrics:
    """The verification metrics of `embeddings`, which has one row for each label in `subjects`.

    The keys are `auc`, `eer`, `tar_at_far_1e-2`, `tar_at_far_1e-3`, `tar_at_far_1e-4`, `d_prime`,
    `genuine_pairs` and `impostor_pairs`. What is not measurable is None: a TAR with fewer than
    1 / FAR impostor pairs, or d′ where no score varies.
    """
    return metrics_of(count_pairs(AllPairs(embeddings, subjects), thread_count(threads)))


def metrics_of(count: Count) -> Metrics:
    return {
        "auc": count.auc,
        "eer": count.roc.equal_error()[0],
        **{name: count.roc.at_far(one_in)[0] for name, one_in in FAR_ONE_IN.items()},
        "d_prime": d_prime(count.genuine, count.impostor),
        "genuine_pairs": count.genuine.count,
        "impostor_pairs": count.impostor.count,
    }
