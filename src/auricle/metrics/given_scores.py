"""Exact verification metrics of scores that are given as lists, from a file or a list of pairs."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.arrays import without_tensors
from auricle.errors import AuricleError
from auricle.metrics.counting import Count
from auricle.metrics.estimate import Estimate
from auricle.metrics.jackknife import Tally, estimates_from
from auricle.metrics.labels import encode
from auricle.metrics.moments import Moments
from auricle.metrics.roc import Roc
from auricle.metrics.verification import Metrics, metrics_of

Values = NDArray[np.float64]


def score_lists(genuine: ArrayLike, impostor: ArrayLike) -> Metrics:
    """The metrics of `auricle.score`, from two lists of scores. Higher means more alike."""
    return metrics_of(count_scores(genuine, impostor))


def count_scores(genuine: ArrayLike, impostor: ArrayLike) -> Count:
    """The exact curve, which turns only at the scores of the rarer kind."""
    kinds = _sorted(genuine, "genuine"), _sorted(impostor, "impostor")
    turns = np.unique(np.concatenate([min(kinds, key=len), *(each[[0, -1]] for each in kinds)]))
    thresholds = np.stack([turns, np.nextafter(turns, np.inf)], axis=1).ravel()
    below = [each.searchsorted(thresholds) for each in kinds]
    roc = Roc(thresholds, below[0], below[1], len(kinds[0]), len(kinds[1]))
    return Count(min(roc.area(), 1.0), roc.at(roc.outline()), *map(Moments.of, kinds))


def pair_estimates(
    scores: Values, is_genuine: NDArray[np.bool_], subjects: ArrayLike
) -> dict[str, Estimate]:
    """What intervals need. `subjects` is pairs × 2, and each is left out with their pairs."""
    count = count_scores(scores[is_genuine], scores[~is_genuine])
    roc = count.roc.thinned()
    codes, names = encode(np.ravel(subjects), 2 * len(scores), "subjects")
    first, second = codes.reshape(-1, 2).T

    def tally(chosen: NDArray[np.bool_]) -> Tally:
        differ = chosen & (first != second)
        owners = np.concatenate([first[chosen], second[differ]])
        values = np.concatenate([scores[chosen], scores[differ]])
        order = np.lexsort((values, owners))
        own = np.split(values[order], owners[order].searchsorted(np.arange(1, len(names))))
        return np.array([each.searchsorted(roc.thresholds) for each in own]), [
            *map(Moments.of, own)
        ]

    return estimates_from(count, roc, names, tally(is_genuine), tally(~is_genuine))


def fold_accuracy(scores: Values, is_genuine: NDArray[np.bool_], folds: ArrayLike) -> Metrics:
    """The mean accuracy over folds, each at the threshold that is best on the other folds.

    That threshold lies midway between two of their scores. The lowest wins a tie.
    """
    fold, names = encode(np.asarray(folds), len(scores), "folds")
    if len(names) < 2:
        return {"accuracy": None, "accuracy_std": None}
    accuracies = []
    for own in (fold == number for number in range(len(names))):
        seen = np.unique(scores[~own])
        tried = np.concatenate([[-np.inf], (seen[:-1] + seen[1:]) / 2, [np.inf]])
        genuine, impostor = (np.sort(scores[~own & kind]) for kind in (is_genuine, ~is_genuine))
        best = tried[(impostor.searchsorted(tried) - genuine.searchsorted(tried)).argmax()]
        accuracies.append(((scores[own] >= best) == is_genuine[own]).mean())
    return {
        "accuracy": float(np.mean(accuracies)),
        "accuracy_std": float(np.std(accuracies, ddof=1)),
    }


def _sorted(scores: ArrayLike, kind: str) -> Values:
    try:
        values = np.sort(np.asarray(without_tensors(scores), np.float64), axis=None)
    except (TypeError, ValueError):
        raise AuricleError(f"The {kind} scores are not numbers. Give a list of them.") from None
    if not len(values):
        raise AuricleError(f"There is no {kind} score. The metrics need both kinds.")
    if not np.isfinite(values[[0, -1]]).all():
        raise AuricleError(f"Some {kind} scores are NaN or infinite. Leave those comparisons out.")
    return values
