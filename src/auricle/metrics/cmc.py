"""Closed-set identification metrics (Alshazly et al. 2019, section 4.3)."""

import numpy as np
from numpy.typing import NDArray

from auricle.errors import AuricleError


def true_ranks(scores: NDArray[np.floating], truth: NDArray[np.integer]) -> NDArray[np.intp]:
    """The rank of each row's true class, from 1. Tied classes all take the worst of their ranks."""
    if not np.isfinite(scores).all():
        raise AuricleError("Some scores are NaN or infinite, so they have no rank. Retrain.")
    true_scores = np.take_along_axis(scores, truth[:, None], axis=1)
    return (scores >= true_scores).sum(axis=1)


def cmc_curve(ranks: NDArray[np.integer], classes: int) -> NDArray[np.float64]:
    """The share of probes found within each rank from 1 to `classes`."""
    return np.bincount(ranks - 1, minlength=classes).cumsum() / len(ranks)


def identification_metrics(curve: NDArray[np.float64]) -> dict[str, float]:
    """Rank-1, rank-5 and the area under the CMC curve.

    The area is the trapezoid over ranks 1..N, divided by N, so it is at most (N-1)/N.
    """
    return {
        "rank1": float(curve[0]),
        "rank5": float(curve[:5][-1]),
        "cmc_auc": float(np.trapezoid(curve) / len(curve)),
    }
