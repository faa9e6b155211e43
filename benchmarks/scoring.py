"""Time `score` against the bare matrix products and against scikit-learn, and show its memory.

python benchmarks/scoring.py
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from auricle.metrics.cosines import unit_vectors
from auricle.metrics.simulation import simulate_embeddings
from auricle.metrics.verification import score

WIDTH = 512
IMAGES_PER_SUBJECT = 28_412 / 164  # as in EarVN1.0, where they run from 107 to 300


class Seconds(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s ({self.cpu:.2f} s of CPU)"

    def over(self, other: "Seconds") -> str:
        return f"{self.wall / other.wall:6.2f}   ({self.cpu / other.cpu:.2f} by CPU time)"


def best_times(*calls: Callable[[], object], repeats: int) -> list[Seconds]:
    """In turns, so that a busy minute slows all of them."""

    def once(call: Callable[[], object]) -> Seconds:
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        return Seconds(time.perf_counter() - wall, time.process_time() - cpu)

    rounds = [list(map(once, calls)) for _ in range(repeats)]
    return list(map(min, zip(*rounds, strict=True)))


def like_earvn(images: int) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    rng = np.random.default_rng(0)
    extra = rng.beta(1.3, 2.5, round(images / IMAGES_PER_SUBJECT))
    spare = images - 107 * len(extra)
    sizes = 107 + np.diff(np.rint(extra.cumsum() / extra.sum() * spare), prepend=0).astype(int)
    embeddings, subjects = simulate_embeddings(sizes, WIDTH, rng)
    order = rng.permutation(images)
    return embeddings[order], subjects[order]


def bare_products(vectors: NDArray[np.float32], side: int = 2048) -> None:
    """The upper triangle in float32, into one buffer, with nothing done to the scores."""
    buffer = np.empty(side * side, np.float32)
    for top in range(0, len(vectors), side):
        for left in range(top, len(vectors), side):
            rows, columns = vectors[top : top + side], vectors[left : left + side]
            out = buffer[: len(rows) * len(columns)].reshape(len(rows), -1)
            np.matmul(rows, columns.T, out=out)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def against_products(images: int, threads: int, repeats: int) -> None:
    embeddings, subjects = like_earvn(images)
    metrics = {}
    bare, ours = best_times(
        lambda: bare_products(embeddings),
        lambda: metrics.update(score(embeddings, subjects, threads=threads)),
        repeats=repeats,
    )
    pairs = metrics["genuine_pairs"] + metrics["impostor_pairs"]
    print(f"{images:,} × {WIDTH}, {subjects.max() + 1} subjects, {pairs:,} pairs")
    print(f"  AUC            {metrics['auc']:.4f}")
    print(f"  bare products  {bare}")
    print(f"  score          {ours}")
    print(f"  times as long  {ours.over(bare)}; the target is at most 2.5")
    print(f"  peak memory    {peak_megabytes():6.0f} MB, whole process; the target is under 1000")


def against_scikit_learn(images: int, threads: int, repeats: int) -> None:
    from sklearn.metrics import roc_auc_score  # late, to stay out of the peak memory above

    embeddings, subjects = like_earvn(images)
    metrics = {}
    vectors, upper = unit_vectors(embeddings), ~np.tri(images, dtype=bool)
    scores, genuine = (vectors @ vectors.T)[upper], (subjects[:, None] == subjects)[upper]
    theirs, ours = best_times(
        lambda: metrics.update(reference=roc_auc_score(genuine, scores)),
        lambda: metrics.update(score(embeddings, subjects, threads=threads)),
        repeats=repeats,
    )
    print(f"{images:,} × {WIDTH}, {subjects.max() + 1} subjects, {len(scores):,} pairs")
    print(f"  AUCs differ by {abs(metrics['auc'] - metrics['reference']):.1e}")
    print(f"  roc_auc_score  {theirs}, given the scores")
    print(f"  score          {ours}, given the embeddings")
    print(f"  times as fast  {theirs.over(ours)}; the target is at least 20")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=28_412, help="images against the products")
    parser.add_argument("--small", type=int, default=8_000, help="images against scikit-learn")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    args = parser.parse_args()
    with threadpool_limits(args.threads):
        against_products(args.large, args.threads, args.repeats)
        against_scikit_learn(args.small, args.threads, args.repeats)


if __name__ == "__main__":
    main()
