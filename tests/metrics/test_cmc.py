import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, auc, top_k_accuracy_score

from auricle.errors import AuricleError
from auricle.metrics.cmc import cmc_curve, identification_metrics, true_ranks


@given(st.integers(0, 999), st.integers(2, 9))
def test_ranks_with_ties_match_sorting_the_true_class_last(seed, classes):
    rng = np.random.default_rng(seed)
    scores, truth = rng.integers(0, 3, (20, classes)).astype(float), rng.integers(0, classes, 20)
    slow = [
        sorted(range(classes), key=lambda c: (-row[c], c == true)).index(true) + 1
        for row, true in zip(scores, truth, strict=True)
    ]
    ranks = true_ranks(scores, truth)
    assert ranks.tolist() == slow
    shares = [sum(rank <= within for rank in slow) / 20 for within in range(1, classes + 1)]
    assert cmc_curve(ranks, classes) == pytest.approx(shares)


@given(st.integers(0, 999))
def test_the_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    scores, truth = rng.random((30, 8)), rng.integers(0, 8, 30)
    top = [top_k_accuracy_score(truth, scores, k=k, labels=range(8)) for k in range(1, 8)]
    assert identification_metrics(cmc_curve(true_ranks(scores, truth), 8)) == pytest.approx(
        {
            "rank1": accuracy_score(truth, scores.argmax(1)),
            "rank5": top[4],
            "cmc_auc": auc(range(1, 9), [*top, 1]) / 8,
        }
    )


def test_a_perfect_model_reaches_the_areas_ceiling():
    assert identification_metrics(cmc_curve(np.ones(280, int), 100))["cmc_auc"] == pytest.approx(
        0.99
    )


def test_nan_has_no_rank():
    with pytest.raises(AuricleError, match="NaN"):
        true_ranks(np.array([[np.nan, 0]]), np.array([0]))
