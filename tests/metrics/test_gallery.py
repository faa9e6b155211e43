import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from auricle.errors import AuricleError
from auricle.metrics.gallery import rank1
from auricle.metrics.simulation import simulate_embeddings

EMBEDDINGS, SUBJECTS = simulate_embeddings(np.arange(1, 12), 16, np.random.default_rng(0))


@pytest.mark.parametrize("seed", [None, 0, 1])
def test_agrees_with_nearest_neighbours(seed, monkeypatch):
    monkeypatch.setattr("auricle.metrics.gallery.PROBES_AT_ONCE", 7)
    probes, hits = rank1(EMBEDDINGS, SUBJECTS, seed=seed)
    gallery = np.setdiff1d(np.arange(len(SUBJECTS)), probes)
    assert SUBJECTS[gallery].tolist() == list(range(11))
    nearest = KNeighborsClassifier(1, metric="cosine").fit(EMBEDDINGS[gallery], SUBJECTS[gallery])
    assert (hits == (nearest.predict(EMBEDDINGS[probes]) == SUBJECTS[probes])).all()


def test_the_seed_decides_the_gallery():
    first, again, other = (rank1(EMBEDDINGS, SUBJECTS, seed=s).probes.tolist() for s in (0, 0, 1))
    assert first == again != other


def test_a_tie_is_a_miss():
    probes, hits = rank1([[1, 2], [1, 2], [5, 1], [1, 2], [5, 1]], "abcac")
    assert (probes.tolist(), hits.tolist()) == ([3, 4], [False, True])


@pytest.mark.parametrize("identities", ["abc", "aaa"])
def test_needs_a_probe_and_a_rival(identities):
    with pytest.raises(AuricleError, match="two identities or more"):
        rank1(np.eye(3), identities)
