"""Simulated embeddings with real subject effects, for tests and benchmarks."""

import numpy as np
from numpy.typing import NDArray


def simulate_embeddings(
    sizes: NDArray[np.integer], width: int, rng: np.random.Generator, *, signal: float = 1.15
) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Embeddings and their subjects, with `sizes` images each. The default's AUC is near 0.8.

    An image is its subject's centre plus noise. Centres differ in length, so some subjects are
    easier than others, and by chance some look alike.
    """
    subjects = np.repeat(np.arange(len(sizes)), sizes)
    ease = rng.lognormal(0, 0.25, (len(sizes), 1))
    centres = rng.standard_normal((len(sizes), width)) * ease * signal / width**0.25
    embeddings = rng.standard_normal((len(subjects), width), np.float32)
    embeddings += centres.astype(np.float32)[subjects]
    return embeddings, subjects
