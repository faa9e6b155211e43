"""How unevenly errors fall on groups of people."""

from collections.abc import Sequence

import numpy as np

from auricle.errors import AuricleError


def gini(eers: Sequence[float]) -> float:
    """Half the mean absolute difference over the mean: 0 for equal groups, at most 1 - 1/n."""
    rates = np.array(eers, np.float64)
    if not (rates.size and np.isfinite(rates).all() and rates.min() >= 0):
        raise AuricleError(
            f"The Gini index needs an error rate for each group, not {rates.tolist()}. "
            "Leave out the groups that have none."
        )
    if not rates.any():
        return 0.0
    return float(np.abs(rates[:, None] - rates).mean() / (2 * rates.mean()))
