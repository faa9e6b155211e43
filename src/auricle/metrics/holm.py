"""Holm's step-down correction for making several comparisons."""

from collections.abc import Sequence

import numpy as np

from auricle.errors import AuricleError


def holm(p_values: Sequence[float]) -> list[float]:
    """The corrected p-values, in the order given."""
    raw = np.array(p_values, np.float64)
    if not ((raw >= 0) & (raw <= 1)).all():
        raise AuricleError("A p-value is missing or outside 0..1. Leave out untested comparisons.")
    order = raw.argsort()
    corrected = np.empty_like(raw)
    corrected[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return corrected.clip(max=1).tolist()
