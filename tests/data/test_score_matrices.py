import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore

from auricle.data.score_matrices import why_scores

FORMS = {
    "similarities": lambda scores: scores,
    "distances": lambda scores: (1 - scores).astype("f2"),
    "whole numbers": lambda scores: np.rint(scores * 1000).astype(int),
    "no diagonal": lambda scores: np.where(np.eye(len(scores)), np.nan, scores),
    "upper half": np.triu,
    "lower half": lambda scores: np.where(np.tri(len(scores), k=-1), scores, np.nan),
    "normalised rows": lambda scores: zscore(scores, axis=1),
    "normalised, with zeros": lambda scores: zscore(scores * (1 - np.eye(len(scores))), axis=1),
}


@pytest.mark.parametrize("images", [12, 600])
@pytest.mark.parametrize("form", FORMS)
def test_scores_are_recognised_as_matchers_write_them(form, images):
    vectors = np.random.default_rng(0).normal(size=(images, 16))
    assert why_scores(FORMS[form](1 - cdist(vectors, vectors, "cosine")))


@pytest.mark.parametrize("images", [4, 12, 16, 64, 512])
def test_square_embeddings_pass(images):
    rng = np.random.default_rng(0)
    for _ in range(30):
        people = np.repeat(rng.normal(size=(images // 4, images)), 4, 0)
        vectors = people + rng.normal(size=(images, images)) / 3
        assert not why_scores(vectors) and not why_scores(np.abs(vectors))
    assert not why_scores(np.eye(images))
