import numpy as np
import pytest
from scipy import stats

from auricle.errors import AuricleError
from auricle.metrics.estimate import Estimate, mean_estimate
from auricle.metrics.evaluation import evaluate
from auricle.metrics.intervals import Comparison, compare, interval
from auricle.metrics.simulation import simulate_embeddings
from auricle.metrics.verification import score


def test_shifts_of_a_mean_leave_out_each_subject():
    values, subjects = np.array([1, 0, 1, 1, 0, 1]), np.array(list("babbca"))
    found = mean_estimate(values, subjects)
    without = [values[subjects != name].mean() - values.mean() for name in found.subjects]
    assert found.shifts == pytest.approx(without)


def test_one_seed_and_one_image_each_give_students_tests():
    a, b = np.random.default_rng(0).normal(size=(2, 12))
    run_a, run_b = mean_estimate(a, range(12)), mean_estimate(b[::-1], range(11, -1, -1))
    alone, paired = interval([run_a]), compare([run_a], [run_b])
    assert (alone.low, alone.high) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    expected = stats.ttest_rel(a, b)
    assert (paired.low, paired.high) == pytest.approx(expected.confidence_interval())
    assert paired.p_value == pytest.approx(expected.pvalue)


def test_subjects_who_are_alike_leave_students_test_over_seeds():
    values = [0.71, 0.74, 0.69]
    runs = [Estimate(value, list("abc"), [0, 0, 0]) for value in values]
    found = compare(runs, [Estimate(0.6, list("abc"), [0, 0, 0])])
    assert found.p_value == pytest.approx(stats.ttest_1samp(values, 0.6).pvalue)


def test_a_perfect_score_is_not_certain_and_equal_runs_do_not_differ():
    perfect = mean_estimate(np.ones(40, bool), np.arange(40) // 2)
    found = interval([perfect, perfect])
    assert (found.low, found.high) == pytest.approx(stats.binomtest(20, 20).proportion_ci())
    assert compare([perfect], [perfect]) == Comparison(0, 0, 0, 1)


def test_a_rate_of_independent_images_gets_wilsons_interval():
    hits = np.arange(2000) >= 3
    found = interval([mean_estimate(hits, range(2000))])
    expected = stats.binomtest(1997, 2000).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-5)


def test_seeds_that_agree_by_chance_still_leave_the_subjects_uncertainty():
    runs = [mean_estimate(np.arange(300) // 2 != seed, np.arange(300) // 3) for seed in (0, 9, 30)]
    pooled = stats.binomtest(894, 900).proportion_ci(method="wilson")
    assert interval(runs).low < pooled.low


@pytest.mark.parametrize("seeds", [1, 3])
def test_hit_rates_are_covered_and_false_alarms_are_rare(seeds):
    rng = np.random.default_rng(0)
    subjects = np.arange(25).repeat(8)
    covered, alarms = [], []
    for _ in range(500):
        ease = rng.beta(4, 2, 25) * 0.9
        chances = ease[subjects] + rng.normal(0, 0.03 * (seeds > 1), (2 * seeds, 1))
        runs = [mean_estimate(rng.random(200) < chance, subjects) for chance in chances]
        found = interval(runs[:seeds])
        covered.append(found.low <= 0.6 <= found.high)
        alarms.append(compare(runs[:seeds], runs[seeds:]).p_value < 0.05)
    assert 0.92 <= np.mean(covered) <= 0.98
    assert 0.015 <= np.mean(alarms) <= 0.075


def test_verification_is_covered_and_false_alarms_are_rare(monkeypatch):
    monkeypatch.setattr("auricle.metrics.counting.EVEN_THRESHOLDS", np.zeros(1, np.float32))
    rng = np.random.default_rng(0)

    def two_equal_models(subjects):
        shared, labels = simulate_embeddings(np.full(subjects, 8), 32, rng, signal=1.5)
        return [(shared + rng.normal(0, 0.5, shared.shape), labels) for _ in range(2)]

    population = [score(*two_equal_models(100)[0]) for _ in range(30)]
    trials = [
        [evaluate(*model, threads=1).estimates for model in two_equal_models(20)]
        for _ in range(100)
    ]
    for name in ("auc", "eer", "tar_at_far_1e-2", "d_prime"):
        truth = np.mean([metrics[name] for metrics in population])
        intervals = [interval([run[name]]) for trial in trials for run in trial]
        assert 0.89 <= np.mean([found.low <= truth <= found.high for found in intervals]) <= 0.99
        assert np.mean([compare([a[name]], [b[name]]).p_value < 0.05 for a, b in trials]) <= 0.1


def test_mistakes_are_named():
    run, other = mean_estimate([0, 1], "ab"), mean_estimate([0, 1], "ac")
    with pytest.raises(AuricleError, match=r"\['b', 'c'\] differ"):
        compare([run], [other])
    with pytest.raises(AuricleError, match="same seeds"):
        compare([run] * 2, [run] * 3)
    with pytest.raises(AuricleError, match="no runs"):
        interval([])
    with pytest.raises(AuricleError, match="two subjects"):
        mean_estimate([0, 1], "aa")
    with pytest.raises(AuricleError, match="finite"):
        mean_estimate([0, np.nan], "ab")


def test_a_rate_that_no_subject_moves_is_as_unsure_as_a_perfect_one():
    found = interval([Estimate(0.5, ["a", "b", "c"], [0.0] * 3, True)])
    unseen = 1 - 0.025 ** (1 / 3)  # the share of people who may differ, by Clopper and Pearson
    assert (found.low, found.high) == pytest.approx((0.5 - unseen / 2, 0.5 + unseen / 2))
