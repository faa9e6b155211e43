"""One model's answers on one test set, in a form that names nobody and holds no embedding."""

from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from auricle.metrics.cosines import ScoreMatrix, Scores
from auricle.metrics.estimate import Estimate
from auricle.metrics.verification import Metrics
from auricle.studies.identities import has_both_kinds_of_pair
from auricle.studies.posteriors import rank_scores
from auricle.studies.verification import score_all_pairs

BY_NAMES = "names:"  # starts the fingerprint of a score file that has no checksums


@dataclass(frozen=True)
class Scored:
    """A test's figures. Two tests can be paired if they have one `fingerprint`."""

    metrics: Metrics
    estimates: dict[str, Estimate]  # whose subjects are named as `named_by_images` does
    fingerprint: str | None


def named_by_images(images: pd.DataFrame, column: str) -> pd.Series:
    """Each row's label as the first checksum among its images, which any copy of them gives."""
    return images["image"].groupby(images[column]).transform("min")


def fingerprint_of(images: pd.DataFrame) -> str:
    """A checksum of which images were tested, and of who is who among them."""
    table = images[["image"]].assign(
        subject=named_by_images(images, "subject"),
        label=images["role"] if "role" in images else named_by_images(images, "identity"),
    )
    return sha256(table.sort_values("image").to_json(orient="values").encode()).hexdigest()


def score_pairs(
    images: pd.DataFrame, triangle: Scores, thresholds: dict[str, float | None]
) -> Scored:
    """Verification. `images` has `image`, `subject` and `identity`, in the scores' order."""
    if not has_both_kinds_of_pair(images["identity"]):
        return Scored({}, {}, None)
    matrix = ScoreMatrix(squareform(triangle, checks=False))
    subjects = named_by_images(images, "subject")
    evaluation, metrics = score_all_pairs(matrix, subjects, images["identity"], thresholds)
    return Scored(metrics, evaluation.estimates, fingerprint_of(images))


def score_ranks(images: pd.DataFrame) -> Scored:
    """Identification. `images` is a whole split, in which the `role` `test` has a `rank`."""
    subjects, tested = named_by_images(images, "subject"), images["role"] == "test"
    if not tested.any():
        return Scored({}, {}, None)
    ranks, classes = images["rank"][tested].to_numpy(np.intp), np.unique(subjects.to_numpy(str))
    metrics, estimates = rank_scores(ranks, subjects[tested].to_numpy(str), classes)
    return Scored(dict(metrics), estimates, fingerprint_of(images))
