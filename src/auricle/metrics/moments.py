"""Means and variances that can be joined and taken apart, and d′ from them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FITS_IN_CACHE = 2**16


@dataclass(frozen=True)
class Moments:
    """The count, mean and spread of some scores.

    `squares` are summed about the mean, which keeps a tiny variance from cancelling.
    """

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    @staticmethod
    def of(scores: NDArray[np.floating]) -> "Moments":
        total = Moments()
        for start in range(0, len(scores), FITS_IN_CACHE):
            part = scores[start : start + FITS_IN_CACHE].astype(np.float64)
            mean = float(part.sum()) / len(part)
            part -= mean
            total += Moments(len(part), mean, float(part @ part))
        return total

    def __add__(self, other: "Moments") -> "Moments":
        count = self.count + other.count
        if count == 0:
            return Moments()
        step, share = other.mean - self.mean, other.count / count
        between = step**2 * self.count * share
        return Moments(count, self.mean + step * share, self.squares + other.squares + between)

    def __sub__(self, part: "Moments") -> "Moments":
        return self + Moments(-part.count, part.mean, -part.squares)

    @property
    def variance(self) -> float:
        return self.squares / self.count


def d_prime(genuine: Moments, impostor: Moments) -> float | None:
    """The distance between the means in standard deviations; None if no score varies."""
    variance = (genuine.variance + impostor.variance) / 2
    return (genuine.mean - impostor.mean) / math.sqrt(variance) if variance > 0 else None
