import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

from auricle.errors import AuricleError
from auricle.metrics.evaluation import Evaluation, evaluate
from auricle.metrics.simulation import simulate_embeddings
from auricle.metrics.verification import score

RNG = np.random.default_rng(0)
EMBEDDINGS, SUBJECTS = simulate_embeddings(RNG.integers(10, 30, 15), 32, RNG)
ORDER = RNG.permutation(len(SUBJECTS))
EMBEDDINGS, SUBJECTS = EMBEDDINGS[ORDER], SUBJECTS[ORDER]
EARS = 2 * SUBJECTS + RNG.integers(2, size=len(SUBJECTS))

FIRST, SECOND = np.triu_indices(len(SUBJECTS), 1)
SCORES = cosine_similarity(EMBEDDINGS.astype(float))[FIRST, SECOND]
GENUINE = SUBJECTS[FIRST] == SUBJECTS[SECOND]


@pytest.fixture(autouse=True)
def several_tiles_and_sweeps(monkeypatch):
    monkeypatch.setattr("auricle.metrics.pairs.TILE_HEIGHT", 70)
    monkeypatch.setattr("auricle.metrics.pairs.TILE_WIDTH", 110)
    monkeypatch.setattr("auricle.metrics.counting.TURNS_PER_SWEEP", 1000)


def test_metrics_are_those_of_score_by_identity():
    assert evaluate(EMBEDDINGS, SUBJECTS).metrics == score(EMBEDDINGS, SUBJECTS)
    by_ear = evaluate(EMBEDDINGS, SUBJECTS, EARS).metrics
    assert by_ear == pytest.approx(score(EMBEDDINGS, EARS))
    assert by_ear["auc"] == pytest.approx(roc_auc_score(EARS[FIRST] == EARS[SECOND], SCORES))


def test_own_thresholds_reach_the_reported_rates():
    found = evaluate(EMBEDDINGS, SUBJECTS)
    reached = evaluate(EMBEDDINGS, SUBJECTS, thresholds=found.thresholds).reached
    assert reached["eer"]["far"] == pytest.approx(found.metrics["eer"], abs=1e-3)
    for power in (2, 3, 4):
        name = f"tar_at_far_1e-{power}"
        assert reached[name]["tar"] == found.metrics[name]
        assert reached[name]["far"] <= 10**-power


def test_given_thresholds_are_counted_exactly():
    given = {"low": -7.0, "middle": 0.123456789, "high": 1e99}
    reached = evaluate(EMBEDDINGS, SUBJECTS, thresholds=given | {"unset": None}).reached
    assert reached == {
        name: {
            "threshold": at,
            "far": (SCORES[~GENUINE] >= at).mean(),
            "tar": (SCORES[GENUINE] >= at).mean(),
        }
        for name, at in given.items()
    }


def test_a_score_at_the_threshold_is_accepted_and_a_gap_is_split():
    given = {"at": 1.0, "above": 1 + 1e-12}
    found = evaluate(np.eye(3).repeat(2, axis=0), "aabbcc", thresholds=given)
    assert [found.reached[name]["tar"] for name in given] == [1, 0]
    assert found.thresholds["eer"] == pytest.approx(0.5, abs=1e-3)
    assert (0, 1) in zip(found.roc["far"], found.roc["tar"], strict=True)


def test_curve_and_histograms_are_true_to_the_scores():
    found = evaluate(EMBEDDINGS, SUBJECTS)
    thresholds, far, tar = (np.array(found.roc[name]) for name in ("threshold", "far", "tar"))
    assert 50 < len(far) < 400
    assert (far[0], tar[0], far[-1], tar[-1]) == (1, 1, 0, 0)
    assert -np.trapezoid(tar, far) == pytest.approx(found.metrics["auc"], abs=1e-3)
    for kind, scores, rates in (
        ("genuine", SCORES[GENUINE], tar),
        ("impostor", SCORES[~GENUINE], far),
    ):
        accepted = (scores >= thresholds[:, None]).sum(axis=1)
        # A threshold lies at a float32 score, which the float64 one may fall just short of.
        assert rates * len(scores) == pytest.approx(accepted, abs=1.01)
        assert found.histograms[kind] == np.histogram(scores, found.histograms["edges"])[0].tolist()


@pytest.mark.parametrize("identities", [SUBJECTS, EARS])
def test_shifts_match_scoring_without_each_subject(identities):
    found = evaluate(EMBEDDINGS, SUBJECTS, identities)
    others = [int(name) != SUBJECTS for name in found.estimates["auc"].subjects]
    without = [score(EMBEDDINGS[kept], identities[kept]) for kept in others]
    for name, slack in {"d_prime": 1e-9, "auc": 2e-4, "eer": 3e-3, "tar_at_far_1e-2": 6e-3}.items():
        shifts = [metrics[name] - found.metrics[name] for metrics in without]
        assert found.estimates[name].value == found.metrics[name]
        assert found.estimates[name].shifts == pytest.approx(shifts, abs=slack)


def test_what_cannot_be_resampled_has_no_estimate():
    assert evaluate(EMBEDDINGS[:6], "aaabbb").estimates == {}
    assert set(evaluate(EMBEDDINGS[:6], "aabbcc").estimates) == {"auc", "eer", "d_prime"}


def test_saves_and_loads(tmp_path):
    found = evaluate(EMBEDDINGS, SUBJECTS, thresholds={"mine": np.float32(0.2)})
    found.save(tmp_path / "new")
    assert Evaluation.load(tmp_path / "new") == found
    with pytest.raises(AuricleError, match="Score that test set again"):
        Evaluation.load(tmp_path)


def test_mistakes_are_named():
    with pytest.raises(AuricleError, match="under two subjects"):
        evaluate(EMBEDDINGS, SUBJECTS, EARS % 2)
    with pytest.raises(AuricleError, match="threshold eer is nan"):
        evaluate(EMBEDDINGS, SUBJECTS, thresholds={"eer": np.nan})
