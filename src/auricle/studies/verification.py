"""Scoring one test set's embeddings under one protocol."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.metrics.cosines import ScoreMatrix
from auricle.metrics.evaluation import Evaluation, evaluate
from auricle.metrics.gallery import rank1_draws
from auricle.metrics.labels import Labels
from auricle.metrics.verification import Metrics, score
from auricle.studies.breakdowns import write_breakdowns
from auricle.studies.identities import has_both_kinds_of_pair, identities
from auricle.studies.scores import write_scores

_DRAWS = 20


def write_verification(
    embeddings: NDArray[np.float32],
    members: pd.DataFrame,
    out: Path,
    *,
    protocol: str,
    breakdowns: Sequence[str] = (),
    calibration: Evaluation | None = None,
    threads: int | None = None,
) -> None:
    """Score all pairs of a test set, and write its metrics, curves and breakdowns to `out`.

    `calibration` is the validation subjects' evaluation, whose thresholds are tried here.
    """
    subjects, labels = members["subject"].to_numpy(), identities(members, protocol).to_numpy()
    thresholds = calibration.thresholds if calibration else None
    evaluation, metrics = score_all_pairs(embeddings, subjects, labels, thresholds, threads)
    evaluation.save(out)
    write_scores(out, metrics, evaluation.estimates)

    def within(rows: NDArray[np.intp]) -> Metrics:
        if not has_both_kinds_of_pair(labels[rows]):
            return {}
        return score(embeddings[rows], labels[rows], threads=threads)

    write_breakdowns(members, breakdowns, within, out)


def score_all_pairs(
    embeddings: NDArray[np.float32] | ScoreMatrix,
    subjects: Labels,
    labels: Labels,
    thresholds: Mapping[str, float | None] | None,
    threads: int | None = None,
) -> tuple[Evaluation, Metrics]:
    """A test set's evaluation, and its metrics as metrics.csv has them."""
    evaluation = evaluate(embeddings, subjects, labels, thresholds=thresholds, threads=threads)
    rates = [float(draw.hits.mean()) for draw in rank1_draws(embeddings, labels, range(_DRAWS))]
    metrics = evaluation.metrics | {"gallery_rank1": rates[0], "gallery_rank1_mean": fmean(rates)}
    for name, reached in evaluation.reached.items():
        point = name.removeprefix("tar_at_")
        metrics |= {f"calibrated_{rate}_at_{point}": reached[rate] for rate in ("far", "tar")}
    return evaluation, metrics
