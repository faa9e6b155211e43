"""An ROC curve as exact counts, and what is read from it. A score at the threshold is accepted."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from auricle.metrics.cosines import Scores

# Each metric allows one false accept in this many impostor pairs.
FAR_ONE_IN = {"tar_at_far_1e-2": 100, "tar_at_far_1e-3": 1_000, "tar_at_far_1e-4": 10_000}

OUTLINE_RATES = expit(np.linspace(-25, 25, 2001))
THINNED_STEP = 0.2


@dataclass(frozen=True)
class Roc:
    """How many pairs of each kind score below each of some rising thresholds."""

    thresholds: Scores
    genuine_below: NDArray[np.int64]
    impostor_below: NDArray[np.int64]
    genuine_pairs: int
    impostor_pairs: int

    @property
    def far(self) -> NDArray[np.float64]:
        return (self.impostor_pairs - self.impostor_below) / self.impostor_pairs

    @property
    def tar(self) -> NDArray[np.float64]:
        return (self.genuine_pairs - self.genuine_below) / self.genuine_pairs

    @property
    def frr(self) -> NDArray[np.float64]:
        return self.genuine_below / self.genuine_pairs

    def at(self, points: NDArray[np.intp] | NDArray[np.bool_]) -> "Roc":
        return replace(
            self,
            thresholds=self.thresholds[points],
            genuine_below=self.genuine_below[points],
            impostor_below=self.impostor_below[points],
        )

    def at_thresholds(self, thresholds: Scores) -> "Roc":
        """Its points at thresholds that it was counted at."""
        return self.at(self.thresholds.searchsorted(thresholds))

    def area(self) -> float:
        """By trapezoids, so that a tie counts half."""
        widths = np.diff(self.genuine_below)
        sides = self.impostor_below[:-1], self.impostor_below[1:]
        doubled = sum(np.einsum("i,i", widths, side, dtype=np.float64) for side in sides)
        return float(doubled) / (2 * self.genuine_pairs * self.impostor_pairs)

    def equal_error(self) -> tuple[float, float]:
        """The rate at which the straight-joined curve has FAR = FRR, and the nearest threshold."""
        last, first = self._equal_error_points()
        frr = self.frr
        if first <= last:  # a stretch of thresholds does it, so take the safest
            return float(frr[first]), float(self.thresholds[[first, last]].mean())
        short, over = -self._frr_minus_far(last), self._frr_minus_far(first)
        rate = frr[last] + (frr[first] - frr[last]) * (short / (short + over))
        return float(rate), float(self.thresholds[last if short < over else first])

    def at_far(self, one_in: int) -> tuple[float, float] | tuple[None, None]:
        """The highest TAR within that FAR and its threshold; None with too few impostor pairs."""
        if self.impostor_pairs < one_in:
            return None, None
        point = self._far_point(one_in)
        return float(self.tar[point]), float(self.thresholds[point])

    def interpolated_tar(self, far: float) -> float:
        """On the straight-joined curve."""
        return float(np.interp(far, self.far[::-1], self.tar[::-1]))

    def outline(self) -> NDArray[np.intp]:
        """A few thousand points that keep the curve's shape, and its EER and TARs exactly."""
        decisive = [0, len(self.thresholds) - 1, *self._equal_error_points()]
        decisive += [self._far_point(one_in) for one_in in FAR_ONE_IN.values()]
        points = [np.array(decisive)]
        for below, pairs in (
            (self.genuine_below, self.genuine_pairs),
            (self.impostor_below, self.impostor_pairs),
        ):
            reached = below.searchsorted(np.ceil(OUTLINE_RATES * pairs).astype(np.int64))
            points += [reached - 1, reached]
        return np.unique(np.concatenate(points).clip(0, len(self.thresholds) - 1))

    def thinned(self) -> "Roc":
        """A few hundred points, evenly spaced in log odds so that a DET plot has its tails."""
        way = _log_odds(self.genuine_below, self.genuine_pairs)
        way += _log_odds(self.impostor_below, self.impostor_pairs)
        steps = way / THINNED_STEP
        keep = np.diff(np.floor(steps), prepend=-np.inf) > 0
        keep |= np.diff(steps, append=np.inf) > 1  # both ends of a leap, as ties make them
        return self.at(keep)

    def _frr_minus_far(self, point: int) -> int:
        """Scaled to a whole number, so that equality is exact."""
        false_rejects = int(self.genuine_below[point])
        false_accepts = self.impostor_pairs - int(self.impostor_below[point])
        return false_rejects * self.impostor_pairs - false_accepts * self.genuine_pairs

    def _equal_error_points(self) -> tuple[int, int]:
        """The last point with FRR <= FAR, and the first with FRR >= FAR."""
        points, key = range(len(self.thresholds)), self._frr_minus_far
        return bisect_right(points, 0, key=key) - 1, bisect_left(points, 0, key=key)

    def _far_point(self, one_in: int) -> int:
        allowed = self.impostor_pairs // one_in
        return int(self.impostor_below.searchsorted(self.impostor_pairs - allowed))


def _log_odds(count: NDArray[np.int64], total: int) -> NDArray[np.float64]:
    return np.log((count + 0.5) / (total - count + 0.5))
