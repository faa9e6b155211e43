"""Thresholds and the summary of usual images, on simulated embeddings."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from auricle.recognizer.thresholds import choose_threshold, fit_thresholds
from auricle.recognizer.usual_images import UsualImages
from auricle.studies import protocols


def people(count, images, seed, noise=1.0, width=32):
    """Embeddings around one direction, as ears' are."""
    rng, subjects = np.random.default_rng(seed), pd.Series(np.repeat(np.arange(count), images))
    vectors = rng.normal(size=(count, width))[subjects] + rng.normal(
        0, noise, (len(subjects), width)
    )
    return protocols.TestSet(vectors + 2, subjects.to_frame("subject"), subjects, "people", 1)


def rates(images, threshold):
    pairs, labels = np.triu_indices(len(images.embeddings), 1), images.identities.to_numpy()
    passes = cosine_similarity(images.embeddings)[pairs] >= threshold - 1e-7
    genuine = labels[pairs[0]] == labels[pairs[1]]
    return passes[~genuine].mean(), 1 - passes[genuine].mean()


def test_thresholds_go_as_far_as_the_pairs_and_state_both_rates():
    validation, test = people(100, 6, 0), people(50, 6, 1)
    thresholds = fit_thresholds(validation, test)
    wanted = [1e-2, 1e-3, 1e-4, 1e-5, 1 / (600 * 594 / 2)]
    assert [each.false_accept_rate for each in thresholds[1:]] == pytest.approx(wanted)
    for each in thresholds[1:]:
        far, frr = rates(validation, each.score)
        assert far <= each.false_accept_rate * 1.01
        assert frr == pytest.approx(each.false_reject_rate, abs=1e-3)
        reached = each.test_false_accept_rate, 1 - each.test_true_accept_rate
        assert rates(test, each.score) == pytest.approx(reached, abs=2e-3)
    for images, rate in ((1, 1e-2), (100, 1e-4), (101, 1e-5), (1700, wanted[-1]), (1800, None)):
        limit, reason = choose_threshold(thresholds, None, None, images)
        assert (limit["false_accept_rate"], bool(reason)) == (rate, rate is None)


def test_a_threshold_that_no_impostor_reached_claims_no_rate_of_zero():
    (threshold,) = fit_thresholds(people(4, 3, 0, noise=0.01))
    assert threshold.false_accept_rate == pytest.approx(1 / (12 * 9 / 2))
    assert "auricle calibrate" in choose_threshold([threshold], None, None)[1]


def test_new_people_are_usual_and_other_things_are_not(tmp_path):
    validation = people(25, 7, 0, width=256)
    UsualImages.fit(validation.embeddings, validation.identities).save(tmp_path)
    usual, unseen = UsualImages.load(tmp_path), people(100, 5, 1, width=256).embeddings
    assert np.mean(list(map(usual.holds, normalize(unseen)))) >= 0.97
    assert not any(map(usual.holds, normalize(unseen - 1.5)))


@pytest.mark.parametrize("count", [3, 5, 9, 30])
def test_the_summary_spans_no_ones_embedding(count):
    validation = people(count, 4, count, noise=0.1, width=256)
    usual = UsualImages.fit(validation.embeddings, validation.identities)
    offsets = normalize(normalize(validation.embeddings) - usual.mean)
    assert np.square(offsets @ usual.axes.T).sum(axis=1).max() < 0.8


def test_its_distances_are_those_of_its_covariance_matrix():
    validation = people(12, 5, 0)
    usual, vectors = (
        UsualImages.fit(validation.embeddings, validation.identities),
        normalize(validation.embeddings),
    )
    across = np.eye(32) - usual.axes.T @ usual.axes
    covariance = usual.axes.T * usual.variances[:-1] @ usual.axes + usual.variances[-1] * across
    offsets = vectors - vectors.mean(axis=0)
    squares = np.einsum("ij,jk,ik->i", offsets, np.linalg.inv(covariance), offsets)
    assert usual.distances(vectors) == pytest.approx(np.sqrt(squares), rel=1e-3)
