"""One result from the folds of a cross-validation, which test different subjects."""

from collections.abc import Mapping, Sequence

import numpy as np

from auricle.metrics.estimate import Estimate
from auricle.metrics.verification import Metrics


def mean_metrics(folds: Sequence[Metrics]) -> Metrics:
    """Each metric's mean, and as `<name>_fold_std` its standard deviation. Pairs are summed."""
    pooled: Metrics = {}
    for name in (name for name in folds[0] if all(name in fold for fold in folds)):
        values = np.array([fold[name] for fold in folds], float)
        is_measured = np.isfinite(values).all()
        if name.endswith("_pairs"):
            pooled[name] = int(values.sum()) if is_measured else None
        else:
            pooled[name] = float(values.mean()) if is_measured else None
            pooled[f"{name}_fold_std"] = float(values.std(ddof=1)) if is_measured else None
    return pooled


def mean_estimates(folds: Sequence[Mapping[str, Estimate]]) -> dict[str, Estimate]:
    """Leaving a subject out moves one fold's figure, and so the mean by a share of that."""
    return {
        name: Estimate(
            float(np.mean([fold[name].value for fold in folds])),
            [subject for fold in folds for subject in fold[name].subjects],
            [shift / len(folds) for fold in folds for shift in fold[name].shifts],
            first.is_rate,
        )
        for name, first in folds[0].items()
        if all(name in fold for fold in folds)
    }
