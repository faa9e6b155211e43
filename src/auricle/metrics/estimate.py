"""A metric of one run with its jackknife over subjects: what intervals and comparisons need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from auricle.arrays import without_tensors
from auricle.errors import AuricleError
from auricle.metrics.labels import Labels, encode


@dataclass(frozen=True)
class Estimate:
    """A metric of one run, with its jackknife over subjects.

    `shifts` says how far `value` moves when each of `subjects` is left out.

    It holds only plain values, so `Estimate(**json)` undoes `dataclasses.asdict`.
    """

    value: float
    subjects: Sequence[str]
    shifts: Sequence[float]
    is_rate: bool = True
    untested: int = 0  # among `subjects`; they are there to line runs up, and shift nothing


def mean_estimate(values: ArrayLike, subjects: Labels) -> Estimate:
    """The mean of one value an image, such as its rank-1 hit. Values within 0..1 make a rate."""
    numbers: Any = np.asarray(without_tensors(values))
    if numbers.dtype.kind not in "biuf" or numbers.ndim != 1 or not np.isfinite(numbers).all():
        raise AuricleError("The values are not a flat list of finite numbers. Give one an image.")
    subject, names = encode(subjects, len(numbers), "subjects")
    if len(names) < 2:
        raise AuricleError("An interval needs images of two subjects or more. Add subjects.")
    mean = float(numbers.mean(dtype=np.float64))
    excess = np.bincount(subject, numbers.astype(np.float64) - mean)
    shifts = -excess / (len(numbers) - np.bincount(subject))
    return Estimate(mean, names, shifts.tolist(), bool(numbers.min() >= 0 and numbers.max() <= 1))
