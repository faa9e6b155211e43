"""Each protocol's metrics against a slow, obvious formula, on embeddings with many ties."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

import auricle
from auricle.metrics import search as searching
from auricle.metrics.counting import count_pairs
from auricle.metrics.error_analysis import worst_errors
from auricle.metrics.evaluation import evaluate
from auricle.metrics.fairness import group_rates
from auricle.metrics.given_scores import fold_accuracy, pair_estimates, score_lists
from auricle.metrics.pairs import AllPairs, PairRule
from auricle.metrics.search import draw_gallery, search
from auricle.metrics.simulation import simulate_embeddings
from auricle.metrics.verification import metrics_of

seeds = st.integers(0, 10_000)


def tied(seed, count=40, people=5):
    """Signs of length 16, whose cosines are exact sixteenths."""
    rng = np.random.default_rng(seed)
    subjects = rng.integers(people, size=count)
    vectors = np.sign(rng.normal(size=(people, 16))[subjects] + rng.normal(size=(count, 16)))
    return vectors, subjects, vectors @ vectors.T / 16, rng


@given(seed=seeds, people=st.sampled_from([2, 5, 30]), small=st.booleans())
def test_search(seed, people, small):
    vectors, subjects, scores, rng = tied(seed, 90, people)
    enrolled = (rng.random(90) < 0.5) & (subjects % 4 != 1)
    gallery, probes = np.flatnonzero(enrolled), np.flatnonzero(~enrolled)
    ranks, precisions, found, strangers = [], [], [], []
    for probe in probes:
        best = {
            s: scores[probe, gallery[subjects[gallery] == s]].max() for s in set(subjects[gallery])
        }
        if subjects[probe] not in best:
            strangers.append(max(best.values()))
            continue
        ranks.append(sum(each >= best[subjects[probe]] for each in best.values()))
        found.append(best[subjects[probe]] if ranks[-1] == 1 else -9)
        relevant = subjects[gallery] == subjects[probe]
        precisions.append(average_precision_score(relevant, scores[probe, gallery]))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (
            {"SCORES_A_PRODUCT": 500, "SCORES_IN_CACHE": 150}.items() if small else ()
        ):
            patch.setattr(searching, name, value)
        metrics = search(vectors, subjects, enrolled, threads=2).metrics
    assert metrics["cmc"] == pytest.approx(
        [np.mean(np.array(ranks) <= k + 1) for k in range(len(best))]
    )
    assert metrics["map"] == pytest.approx(np.mean(precisions))
    lowest = min(
        t
        for t in np.arange(-17, 18) / 16
        if np.sum(np.array(strangers) >= t) <= len(strangers) / 10
    )
    fnir = pytest.approx(np.mean(np.array(found) < lowest)) if len(strangers) >= 10 else None
    assert (metrics["fnir_at_fpir_1e-1"], metrics["fnir_at_fpir_1e-2"]) == (fnir, None)


def test_search_by_the_mean_of_an_identitys_images():
    vectors, subjects = simulate_embeddings(np.full(12, 9), 8, np.random.default_rng(0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    enrolled = np.arange(108) % 9 < 1 + subjects % 4
    means = np.array([vectors[enrolled & (subjects == s)].mean(0) for s in range(12)])
    answers = (vectors[~enrolled] @ means.T / np.linalg.norm(means, axis=1)).argmax(1)
    ranks = search(vectors, subjects, enrolled, fusion="mean").rank
    assert ((ranks == 1) == (answers == subjects[~enrolled])).all()


@given(seed=seeds, images=st.integers(1, 4))
def test_a_drawn_gallery_leaves_whole_subjects_out_and_a_probe_of_each(seed, images):
    subjects = np.repeat(np.arange(8), np.arange(2, 10))
    enrolled = draw_gallery(subjects, subjects, images, 0.25, seed)
    counts = np.bincount(subjects, enrolled)
    assert (counts == 0).sum() == 2
    assert (counts == np.minimum(images, np.arange(1, 9)))[counts > 0].all()


@given(
    genuine=st.lists(st.integers(-5, 9), min_size=1, max_size=150),
    impostor=st.lists(st.integers(-9, 5), min_size=1, max_size=150),
    repeats=st.sampled_from([1, 20]),
)
def test_lists_of_scores(genuine, impostor, repeats):
    impostor = impostor * repeats
    labels, scores = [1] * len(genuine) + [0] * len(impostor), np.array(genuine + impostor) * 1e3
    fmr, tar, _ = roc_curve(labels, scores, drop_intermediate=False)
    metrics = score_lists(scores[: len(genuine)], scores[len(genuine) :])
    assert metrics["auc"] == pytest.approx(roc_auc_score(labels, scores))
    assert metrics["eer"] == pytest.approx(np.interp(0, fmr + tar - 1, fmr))
    assert metrics["tar_at_far_1e-2"] == (tar[fmr <= 0.01].max() if len(impostor) >= 100 else None)


@given(seed=seeds, same=st.booleans())
def test_pairs_by_attribute(seed, same):
    vectors, subjects, scores, rng = tied(seed)
    values = rng.integers(-1, 3, size=40)
    pairs = [
        (a, b)
        for a, b in combinations(range(40), 2)
        if min(values[a], values[b]) >= 0 and (values[a] == values[b]) == same
    ]
    genuine = [subjects[a] == subjects[b] for a, b in pairs]
    metrics = metrics_of(count_pairs(AllPairs(vectors, subjects, rule=PairRule(values, same)), 1))
    assert (metrics["genuine_pairs"], metrics["impostor_pairs"]) == (
        sum(genuine),
        genuine.count(False),
    )
    assert metrics["auc"] == pytest.approx(roc_auc_score(genuine, [scores[each] for each in pairs]))


def test_a_list_of_all_pairs_has_the_intervals_of_all_pairs():
    vectors, subjects, scores, _ = tied(0, 60, 8)
    pairs = np.array(list(combinations(range(60), 2)))
    people = subjects[pairs]
    listed = pair_estimates(scores[tuple(pairs.T)], people[:, 0] == people[:, 1], people)["auc"]
    by_subject = dict(zip(listed.subjects, listed.shifts, strict=True))
    for name in evaluate(vectors, subjects).estimates["auc"].subjects:
        without = auricle.score(vectors[subjects != int(name)], subjects[subjects != int(name)])
        assert by_subject[name] == pytest.approx(without["auc"] - listed.value, abs=1e-3)


@given(seed=seeds)
def test_accuracy_over_folds(seed):
    rng = np.random.default_rng(seed)
    genuine, folds = rng.random(60) < 0.5, np.arange(60) % 3
    scores, accuracies = rng.integers(5, size=60) + 2.0 * genuine, []
    for own in (folds == fold for fold in range(3)):
        assume(len(set(scores[~own])) == 7)
        best = max(
            np.arange(-0.5, 7), key=lambda t, own=own: np.mean((scores >= t)[~own] == genuine[~own])
        )
        accuracies.append(np.mean((scores >= best)[own] == genuine[own]))
    assert fold_accuracy(scores, genuine, folds)["accuracy"] == pytest.approx(np.mean(accuracies))


@given(seed=seeds)
def test_rates_by_group_and_their_jackknife(seed):
    vectors, subjects, scores, _ = tied(seed, 70, 7)
    assume(np.bincount(subjects, minlength=7).min() > 1)

    def rates(people):
        pairs = [p for p in combinations(range(70), 2) if set(subjects[list(p)]) <= people]
        matches = [
            [scores[p] >= 0.25 for p in pairs if (subjects[p[0]] == subjects[p[1]]) == k]
            for k in (0, 1)
        ]
        return np.array([np.mean(matches[0]), 1 - np.mean(matches[1])])

    found = group_rates(vectors, subjects, np.where(subjects < 5, "many", "few"), 0.25)
    assert (found["few"].subjects, found["few"].fmr, found["few"].fnmr) == (2, None, None)
    both, people = (found["many"].fmr, found["many"].fnmr), set(range(5))
    assert [each.value for each in both] == pytest.approx(rates(people))
    shifts = [each.shifts[each.subjects.index("3")] for each in both]
    assert shifts == pytest.approx(rates(people - {3}) - rates(people))


def test_error_analysis_finds_a_wrong_label_and_a_person_with_two_ids():
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(20), 8)
    vectors = rng.normal(size=(20, 64))[people] + 0.5 * rng.normal(size=(160, 64))
    labels = people.copy()
    labels[0], labels[156:] = 5, 20
    found = worst_errors(vectors, labels, 0.5)
    rows = dict(list(found.groupby("kind")))
    assert rows["wrong_label"][["row", "other_row"]].to_numpy().tolist() == [[0, 1]]
    assert rows["same_person"][["row", "other_row"]].to_numpy().tolist() == [[152, 156]]
    counts = rows["subject"].set_index(labels[rows["subject"]["row"].to_numpy(int)])
    assert counts["false_matches"].to_dict() == {5: 7, 0: 7, 19: 16, 20: 16}
    assert counts["false_non_matches"][5] == 8
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    scores, same = units @ units.T, labels[:, None] == labels
    assert rows["false_match"]["score"].iloc[0] == pytest.approx(scores[~same].max())
    assert rows["false_non_match"]["score"].iloc[0] == pytest.approx(scores[same].min())
    assert rows["missed_search"]["row"].iloc[0] == 0
