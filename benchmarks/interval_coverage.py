"""How often 95% intervals cover the truth, and how often equal models are called different.

python benchmarks/interval_coverage.py
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from auricle.metrics.estimate import Estimate, mean_estimate
from auricle.metrics.evaluation import evaluate
from auricle.metrics.intervals import compare, interval
from auricle.metrics.simulation import simulate_embeddings
from auricle.metrics.verification import score

WIDTH = 64
SIGNAL = 1.5
IMAGES = (8, 24)
MODEL_NOISE = 0.5  # what a model sees of a subject and other models don't
SEED_NOISE = 0.02  # how much better or worse than usual a seed turns out
HIT_LOG_ODDS = 1.5

Run = dict[str, Estimate]


def runs_on_new_subjects(subjects: int, rng: np.random.Generator) -> Iterator[Run]:
    """Endless runs of equally good models, on one fresh sample of subjects."""
    sizes = rng.integers(*IMAGES, subjects)
    shared, labels = simulate_embeddings(sizes, WIDTH, rng, signal=SIGNAL)
    ease = rng.normal(HIT_LOG_ODDS, 1, subjects)
    while True:
        own, _ = simulate_embeddings(sizes, WIDTH, rng, signal=SIGNAL)
        run = evaluate(shared + MODEL_NOISE * own, labels, threads=1).estimates
        log_odds = ease + rng.normal(0, MODEL_NOISE, subjects)
        hits = rng.logistic(size=len(labels)) < log_odds[labels]
        yield run | {"rank1": mean_estimate(hits, labels)}


def truth(rng: np.random.Generator, samples: int = 12, subjects: int = 500) -> dict[str, float]:
    """The metrics of the population, from far more subjects than a trial has."""
    found = []
    for _ in range(samples):
        sizes = rng.integers(*IMAGES, subjects)
        shared, labels = simulate_embeddings(sizes, WIDTH, rng, signal=SIGNAL)
        own, _ = simulate_embeddings(sizes, WIDTH, rng, signal=SIGNAL)
        found.append(score(shared + MODEL_NOISE * own, labels))
    log_odds = rng.normal(HIT_LOG_ODDS, np.hypot(1, MODEL_NOISE), 10**6)
    means = {name: np.mean([metrics[name] for metrics in found]) for name in found[0]}
    return means | {"rank1": np.mean(1 / (1 + np.exp(-log_odds)))}


def with_seed_effect(run: Run, rng: np.random.Generator) -> Run:
    """Scale all values by one factor of mean 1, which leaves the truth where it is."""
    factor = rng.normal(1, SEED_NOISE)
    return {name: replace(found, value=found.value * factor) for name, found in run.items()}


def report(
    subjects: int, counts: list[int], trials: int, true: dict[str, float], rng: np.random.Generator
) -> None:
    covered, alarms = defaultdict(list), defaultdict(list)
    for _ in range(trials):
        plain = list(islice(runs_on_new_subjects(subjects, rng), 2 * max(counts)))
        varied = [with_seed_effect(run, rng) for run in plain]
        for seeds, name in product(counts, plain[0]):
            # One seed says nothing of other seeds, and its interval doesn't claim to.
            estimates = [run[name] for run in (varied if seeds > 1 else plain)]
            first, second = estimates[:seeds], estimates[-seeds:]
            found = interval(first)
            covered[seeds, name].append(found.low <= true[name] <= found.high)
            alarms[seeds, name].append(compare(first, second).p_value < 0.05)
    print(f"\n{subjects} subjects           seeds   truth  covered  false alarms")
    for seeds, name in covered:
        rates = f"{np.mean(covered[seeds, name]):8.1%} {np.mean(alarms[seeds, name]):13.1%}"
        print(f"  {name:20} {seeds:5} {true[name]:7.3f} {rates}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subjects", type=int, nargs="+", default=[20, 40])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 3, 5])
    parser.add_argument("--trials", type=int, default=400)
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    true = truth(rng)
    print(f"Chance moves each share by about {(0.05 * 0.95 / args.trials) ** 0.5:.1%}.")
    for subjects in args.subjects:
        report(subjects, args.seeds, args.trials, true, rng)


if __name__ == "__main__":
    main()
