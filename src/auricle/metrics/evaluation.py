"""All that a verification study keeps of one test set, so that it never scores the pairs again."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.errors import AuricleError
from auricle.metrics.cosines import ScoreMatrix, Scores
from auricle.metrics.counting import HIGHEST, LOWEST, count_pairs
from auricle.metrics.estimate import Estimate
from auricle.metrics.jackknife import jackknife
from auricle.metrics.labels import Labels
from auricle.metrics.pairs import AllPairs
from auricle.metrics.roc import FAR_ONE_IN
from auricle.metrics.threads import thread_count
from auricle.metrics.verification import Metrics, metrics_of

FILE_NAME = "evaluation.json"
HISTOGRAM_EDGES = np.linspace(-1, 1, 201)


@dataclass(frozen=True)
class Evaluation:
    """The metrics, thresholds and curves of one test set, which can be saved and loaded."""

    metrics: Metrics
    """As `score` gives them."""
    thresholds: dict[str, float | None]
    """For `eer` and each `tar_at_far_*`: accept the scores from this one up."""
    reached: dict[str, dict[str, float]]
    """The `threshold`, `far` and `tar` for each threshold that was given."""
    roc: dict[str, list[float]]
    """The columns `threshold`, `far` and `tar`, by rising threshold."""
    histograms: dict[str, list[float]]
    """The bins' `edges`, and their counts of `genuine` and `impostor` pairs."""
    estimates: dict[str, Estimate]
    """For intervals. A metric is absent if leaving out some subject makes it unmeasurable."""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE_NAME).write_text(json.dumps(asdict(self), allow_nan=False))

    @classmethod
    def load(cls, folder: Path) -> "Evaluation":
        path = folder / FILE_NAME
        try:
            fields = json.loads(path.read_text())
            estimates = {name: Estimate(**saved) for name, saved in fields["estimates"].items()}
            return cls(**fields | {"estimates": estimates})
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise AuricleError(f"Can't read {path}: {error}. Score that test set again.") from None


def evaluate(
    embeddings: ArrayLike | ScoreMatrix,
    subjects: Labels,
    identities: Labels | None = None,
    *,
    thresholds: Mapping[str, float | None] | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Score all pairs, with curves, thresholds and what intervals need.

    `subjects` are the people, whom intervals resample. `identities`, such as (person, side),
    decide which pairs are genuine, and are the subjects by default. `thresholds` are tried on
    this set; they may be another evaluation's, and those that are None are passed over.
    """
    given = {name: float(at) for name, at in (thresholds or {}).items() if at is not None}
    for name, threshold in given.items():
        if not np.isfinite(threshold):
            raise AuricleError(f"The threshold {name} is {threshold}. Give a cosine, from -1 to 1.")
    threads = thread_count(threads)
    pairs = AllPairs(embeddings, subjects, identities)

    tried = rounded_up(np.array(list(given.values())))
    # The outer bins are open, since rounding can take a cosine just past 1.
    edges = rounded_up(np.array([LOWEST, *HISTOGRAM_EDGES[1:-1], HIGHEST]))
    count = count_pairs(pairs, threads, keep=np.concatenate([tried, edges]))
    roc, thinned = count.roc, count.roc.thinned()
    reached, bins = roc.at_thresholds(tried), roc.at_thresholds(edges)
    return Evaluation(
        metrics=metrics_of(count),
        thresholds={
            "eer": roc.equal_error()[1],
            **{name: roc.at_far(one_in)[1] for name, one_in in FAR_ONE_IN.items()},
        },
        reached={
            name: {"threshold": given[name], "far": float(far), "tar": float(tar)}
            for name, far, tar in zip(given, reached.far, reached.tar, strict=True)
        },
        roc={
            "threshold": thinned.thresholds.tolist(),
            "far": thinned.far.tolist(),
            "tar": thinned.tar.tolist(),
        },
        histograms={
            "edges": HISTOGRAM_EDGES.tolist(),
            "genuine": np.diff(bins.genuine_below).tolist(),
            "impostor": np.diff(bins.impostor_below).tolist(),
        },
        estimates=jackknife(pairs, count, threads),
    )


def rounded_up(thresholds: NDArray[np.float64]) -> Scores:
    """The float32 thresholds that accept just the same scores."""
    thresholds = thresholds.clip(LOWEST, HIGHEST)
    nearest = thresholds.astype(np.float32)
    return np.where(nearest < thresholds, np.nextafter(nearest, HIGHEST), nearest)
