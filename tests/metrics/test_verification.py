import json
import subprocess
import sys
import tracemalloc
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.metrics.pairwise import cosine_similarity

from auricle.errors import AuricleError
from auricle.metrics.simulation import simulate_embeddings
from auricle.metrics.verification import score


@contextmanager
def limits(**constants):
    with ExitStack() as stack:
        for name, value in constants.items():
            module = {"TILE": "pairs", "ALWAYS": "cosines"}.get(name.split("_")[0], "counting")
            stack.enter_context(patch(f"auricle.metrics.{module}.{name}", value))
        yield


def by_scikit_learn(embeddings, subjects):
    first, second = np.triu_indices(len(subjects), 1)
    scores = cosine_similarity(np.asarray(embeddings, float))[first, second].round(12)
    genuine = np.asarray(subjects)[first] == np.asarray(subjects)[second]
    far, tar, _ = roc_curve(genuine, scores, drop_intermediate=False)
    same, other = scores[genuine], scores[~genuine]
    spread = np.sqrt((same.var() + other.var()) / 2)
    return {
        "auc": roc_auc_score(genuine, scores),
        "eer": np.interp(1, far + tar, far),
        **{
            f"tar_at_far_1e-{k}": tar[far <= 1 / 10**k].max() if len(other) >= 10**k else None
            for k in (2, 3, 4)
        },
        "d_prime": (same.mean() - other.mean()) / spread if spread > 1e-9 else None,
        "genuine_pairs": len(same),
        "impostor_pairs": len(other),
    }


def simulated(subjects=20, images=12, width=32):
    return simulate_embeddings(np.full(subjects, images), width, np.random.default_rng(0))


@settings(max_examples=50, deadline=None, derandomize=True, database=None, phases=["generate"])
@given(
    subjects=st.lists(st.integers(0, 4), min_size=3, max_size=30),
    directions=st.integers(1, 30),
    tile=st.tuples(st.integers(2, 12), st.integers(3, 12)),
    held=st.integers(9, 200),
    turns=st.integers(4, 100),
    threads=st.integers(1, 3),
    seed=st.integers(0, 1000),
)
def test_agrees_with_scikit_learn_on_ties_in_tiny_blocks(
    subjects, directions, tile, held, turns, threads, seed
):
    assume(1 < len(set(subjects)) < len(subjects))
    rng = np.random.default_rng(seed)
    pool = rng.choice([-1, 1], (directions, 16)) if seed % 2 else rng.normal(size=(directions, 5))
    embeddings = pool[rng.integers(directions, size=len(subjects))]
    with limits(
        TILE_HEIGHT=tile[0],
        TILE_WIDTH=tile[1],
        SCORES_HELD=held,
        TURNS_PER_SWEEP=turns,
        THRESHOLDS_PER_SEARCH=7,
        EVEN_THRESHOLDS=np.linspace(-1, 1, 5, dtype=np.float32),
    ):
        found = score(embeddings, subjects, threads=threads)
    expected = by_scikit_learn(embeddings, subjects)
    # Unlike the counts, d′ feels the scores' rounding to float32.
    if expected["d_prime"] is not None:
        assert found.pop("d_prime") == pytest.approx(expected.pop("d_prime"), rel=1e-3, abs=1e-5)
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("always_exact", [0, 4096])
@pytest.mark.parametrize(("subjects", "images"), [(30, 20), (2, 150), (300, 2)])
def test_agrees_with_scikit_learn_in_either_precision(subjects, images, always_exact):
    data = simulated(subjects, images)
    with limits(ALWAYS_EXACT=always_exact, TILE_WIDTH=200, TURNS_PER_SWEEP=5000):
        assert score(*data) == pytest.approx(by_scikit_learn(*data), abs=1e-6)


def test_copies_tie_in_a_large_set_too():
    rng = np.random.default_rng(1)
    embeddings = rng.normal(size=(7, 515))[rng.integers(7, size=301)]
    subjects = rng.integers(5, size=301)
    with limits(ALWAYS_EXACT=0, TILE_HEIGHT=37, TILE_WIDTH=53):
        found = score(embeddings, subjects)
    assert found["auc"] == pytest.approx(by_scikit_learn(embeddings, subjects)["auc"], abs=1e-12)


def test_a_collapsed_model_scores_chance():
    found = score(np.full((30, 7), 0.3), np.arange(30) % 3)
    assert list(found.values()) == [0.5, 0.5, 0.0, None, None, None, 135, 300]


def test_results_are_plain_numbers_and_do_not_depend_on_threads():
    with limits(ALWAYS_EXACT=0, TILE_WIDTH=50):
        found = score(*simulated(), threads=1)
        assert score(*simulated(), threads=3) == found == json.loads(json.dumps(found))
    assert {type(value) for value in found.values()} == {float, int}


@pytest.mark.parametrize(
    "convert",
    [np.ndarray.tolist, np.int8, np.float16, np.asfortranarray]
    + [lambda x, scale=scale: x * scale for scale in (1e300, 1e-300)],
)
def test_takes_any_numbers(convert):
    embeddings, subjects = simulated()
    whole = np.rint(embeddings * 60).clip(-128, 127).astype(float)
    assert score(convert(whole), subjects) == pytest.approx(score(whole, subjects))


def test_takes_any_hashable_labels():
    embeddings, subjects = simulated(5)
    names = [1, "1", (1, "left"), None, frozenset()]
    assert score(embeddings, [names[s] for s in subjects]) == score(embeddings, subjects)


@pytest.mark.parametrize(("subjects", "images"), [(2, 750), (750, 2)])
def test_memory_stays_far_below_the_pairs(subjects, images):
    embeddings, labels = simulated(subjects, images, width=16)
    with limits(TILE_HEIGHT=100, TILE_WIDTH=200, SCORES_HELD=50_000):
        tracemalloc.start()
        score(np.where(embeddings > 0, 1, -1), labels, threads=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 1500 * 1499 / 2 * 4 / 2


@pytest.mark.parametrize(
    ("embeddings", "subjects", "message"),
    [
        ([[1, 0], [np.nan, 1], [0, 1]], "aab", "Row 1 .* NaN or infinite"),
        ([[1, 0], [0, 1], [np.inf, 1]], "aab", "Row 2 .* NaN or infinite"),
        ([[1, 0]] * 200 + [[0, 0]], "a" * 200 + "b", "Row 200 .* all zeros"),
        ([1, 2, 3], "aab", r"shape \(3,\)"),
        (np.empty((0, 4)), "", r"shape \(0, 4\)"),
        ([[1, 0], [1], [0, 1]], "aab", "ragged"),
        (np.eye(3) * 1j, "aab", "complex"),
        (np.eye(3), "aabb", "3 rows but 4 labels"),
        (np.eye(3), np.zeros((3, 1)), "flat list"),
        (np.eye(3), np.array([1, 1, np.nan]), "Row 2 .* subjects is NaN"),
        (np.eye(3), "abc", "no genuine pair"),
        (np.eye(3), "aaa", "no impostor pair"),
    ],
)
def test_mistakes_are_named(embeddings, subjects, message):
    with pytest.raises(AuricleError, match=message):
        score(embeddings, subjects)


def test_imports_nothing_heavy():
    code = "import sys, auricle.metrics.evaluation; print({'torch', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_curve_of_many_sweeps_counts_no_score_twice(monkeypatch):
    from auricle.metrics import counting

    counted, count_below = [], counting._count_below

    def noting(*given, **named):
        below, moments = count_below(*given, **named)
        counted.append(int(below[-1]))
        return below, moments

    monkeypatch.setattr(counting, "_count_below", noting)
    with limits(TURNS_PER_SWEEP=1000):
        score(*simulated(2, 100))
    assert len(counted) > 10
    assert sum(counted) == 200 * 199 // 2
