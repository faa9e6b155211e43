import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auricle.config.datasets import Part, Selection
from auricle.config.experiments import Split
from auricle.data.splits import select_subjects, split_images, spread_over_subjects
from auricle.errors import AuricleError


def manifest(counts):
    rows = [(f"{s}/{n}", f"{s:03d}", str(n // 2)) for s, c in enumerate(counts) for n in range(c)]
    return pd.DataFrame(rows, columns=["id", "subject", "sitting"])


def ids_in(split, role):
    return set(split["id"][split["role"] == role])


@pytest.mark.parametrize(
    ("counts", "train", "test"), [([7] * 100, 420, 280), ([4] * 410 + [5] * 64, 1176, 784)]
)
def test_the_papers_sizes(counts, train, test):
    split = split_images(manifest(counts), Split(), 0)
    assert split["role"].value_counts().to_dict() == {"train": train, "test": test}


@given(st.lists(st.integers(1, 9), min_size=1, max_size=8), st.floats(0.2, 0.9), st.integers(0, 99))
def test_every_subject_gives_its_share_and_keeps_one(counts, fraction, seed):
    split = split_images(manifest([*counts, 6]), Split(test_fraction=fraction), seed)
    for _, roles in split.groupby("subject")["role"]:
        assert abs((roles == "test").sum() - fraction * len(roles)) < 1 + 1e-9
        assert (roles == "train").any()


def test_the_seed_alone_decides():
    images = manifest([7] * 10)
    first = ids_in(split_images(images, Split(), 0), "test")
    assert first == ids_in(split_images(images.sample(frac=1, random_state=1), Split(), 0), "test")
    assert first != ids_in(split_images(images, Split(), 1), "test")


@pytest.mark.parametrize("seed", range(3))
def test_a_sitting_never_lands_on_both_sides(seed):
    images = manifest([10, 10, 7, 2])
    split = split_images(images, Split(by="group", column="Sitting"), seed).merge(images)
    assert split.groupby(["subject", "sitting"])["role"].nunique().max() == 1
    assert (split["role"] == "test").groupby(split["subject"]).sum()[["000", "003"]].tolist() == [
        4,
        0,
    ]


def test_a_column_decides():
    images = manifest([2, 2]).assign(fold=["Train", "test", "train", "TEST"])
    assert ids_in(split_images(images, Split(by="column", column="fold"), 0), "test") == {
        "0/1",
        "1/1",
    }


def test_validation_stays_within_the_training_images():
    images = manifest([7] * 10)
    inner = split_images(images, Split(validate_only=True), 3)
    assert set(inner["id"]) == ids_in(split_images(images, Split(), 3), "train")
    assert ids_in(inner, "test")


@pytest.mark.parametrize(
    ("images", "column", "message"),
    [
        (manifest([5]), None, "at least two subjects"),
        (manifest([1, 1]), None, "no image to test on"),
        (manifest([2, 2]), "siting", "Did you mean 'sitting'"),
        (manifest([2, 2]), "sitting", "Write `train`, `val` or `test`"),
        (
            manifest([1, 1]).assign(fold=["train", "test"]),
            "fold",
            "001 have test images but none",
        ),
    ],
)
def test_an_impossible_split_is_explained(images, column, message):
    with pytest.raises(AuricleError, match=message):
        split_images(images, Split(by="column", column=column) if column else Split(), 0)


def test_a_mistyped_subject_is_not_passed_over():
    with pytest.raises(AuricleError, match="unknown subject '1'"):
        select_subjects(manifest([2, 2]), Selection(without=[Part(subjects=["1"])]))


def test_a_sample_is_spread_over_subjects():
    sample = spread_over_subjects(manifest([50, 1, 5]), 7, seed=0)
    assert sample["subject"].value_counts().to_dict() == {"000": 3, "001": 1, "002": 3}
