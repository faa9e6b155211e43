"""95% intervals and paired tests over subjects and training seeds. See docs/scoring.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from auricle.errors import AuricleError
from auricle.metrics.estimate import Estimate

TAIL = 0.025
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Interval:
    """A metric's mean over seeds, with its 95% confidence interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """The difference between two systems, with its 95% interval and two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def interval(runs: Sequence[Estimate]) -> Interval:
    """The mean of one metric over `runs`, one a seed, all tested on the same subjects."""
    values, shifts = _aligned(runs)
    mean = float(values.mean())
    error, freedom = _standard_error(values, shifts, _tested(runs))
    margin = error * float(stdtrit(freedom, 1 - TAIL))
    if not all(run.is_rate for run in runs):
        return Interval(mean, mean - margin, mean + margin)
    if mean in (0, 1) or margin < _ROUNDING:
        # No subject differs, so bound the share of people who might (Clopper and Pearson).
        alike = TAIL ** (1 / _tested(runs))
        return Interval(mean, mean * alike, 1 - (1 - mean) * alike)
    # A rate varies less near 0 and 1. Wilson's interval, for a sample of this precision.
    pull = margin**2 / (mean * (1 - mean))
    centre = (mean + pull / 2) / (1 + pull)
    reach = math.sqrt(margin**2 + pull**2 / 4) / (1 + pull)
    return Interval(mean, min(centre - reach, mean), max(centre + reach, mean))


def compare(runs_a: Sequence[Estimate], runs_b: Sequence[Estimate]) -> Comparison:
    """The mean of A minus B, paired by subject and by position in the lists. Two-sided.

    A single run, such as a frozen backbone's, is paired with each run of the other side.
    """
    a, b = len(runs_a), len(runs_b)
    if a != b and min(a, b) != 1:
        raise AuricleError(f"{a} runs can't be paired with {b}. Give both sides the same seeds.")
    values, shifts = _aligned([*runs_a, *runs_b])
    differences = values[:a] - values[a:]
    mean = float(differences.mean())
    error, freedom = _standard_error(differences, shifts[:a] - shifts[a:], _tested(runs_a))
    margin = error * float(stdtrit(freedom, 1 - TAIL))
    p_value = 2 * float(stdtr(freedom, -abs(mean) / error)) if error else float(mean == 0)
    return Comparison(mean, mean - margin, mean + margin, p_value)


def _tested(runs: Sequence[Estimate]) -> int:
    return max(len(run.subjects) - run.untested for run in runs)


def _aligned(runs: Sequence[Estimate]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The runs' values, and their shifts with a row a run and a column a subject."""
    if not runs:
        raise AuricleError("There are no runs to take an interval of. Give at least one.")
    subjects = sorted(runs[0].subjects)
    for run in runs:
        if sorted(run.subjects) != subjects:
            strays = sorted(set(subjects) ^ set(run.subjects))
            raise AuricleError(
                f"The runs were not all tested on the same subjects: {strays[:5]} differ. "
                "Only combine or compare runs on one test set."
            )
    shifts = [np.array(run.shifts)[np.argsort(run.subjects, kind="stable")] for run in runs]
    return np.array([run.value for run in runs]), np.array(shifts)


def _standard_error(
    values: NDArray[np.float64], shifts: NDArray[np.float64], subjects: int
) -> tuple[float, float]:
    """The standard error of the mean over seeds, and its degrees of freedom."""
    seeds = len(shifts)
    centred = shifts - shifts.mean(axis=1, keepdims=True)
    covariance = centred @ centred.T * (subjects - 1) / subjects  # the jackknife's, between runs
    if seeds == 1:
        return math.sqrt(covariance[0, 0]), subjects - 1
    # The spread between seeds already holds the part of the subjects' variance that is each
    # seed's own. So only the part that seeds have in common is added to it.
    of_seeds = float(values.var(ddof=1)) / seeds
    of_subjects = max(float(covariance[~np.eye(seeds, dtype=bool)].mean()), 0.0)
    # A few seeds can agree by chance, but the mean varies no less than its own jackknife says.
    variance = max(of_seeds + of_subjects, float(covariance.mean()))
    if variance == 0:
        return 0.0, subjects - 1
    share = of_seeds / variance
    freedom = 1 / (share**2 / (seeds - 1) + (1 - share) ** 2 / (subjects - 1))  # Satterthwaite
    return math.sqrt(variance), freedom
