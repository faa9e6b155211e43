"""AWE and UERC are not at hand, so their readers meet made-up trees of the documented form."""

import json
from collections import Counter

import pytest

from auricle.data.layouts import read_layout
from auricle.errors import AuricleError


@pytest.fixture
def read(tmp_path):
    def run(layout, names, *columns, pattern=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        listing = read_layout(layout, tmp_path, pattern)
        found = [tuple(picture.get(column) for column in columns) for picture in listing.pictures]
        return found, [skipped["path"] for skipped in listing.skipped]

    return run


def test_real_ami_has_its_published_counts(ami):
    pictures = read_layout("ami", ami).pictures
    assert Counter(Counter(picture["subject"] for picture in pictures).values()) == {7: 100}
    assert Counter(picture["side"] for picture in pictures) == {"right": 600, "left": 100}


def test_amis_left_is_a_turn_of_the_head(read):
    names = ["subset-1/000_back_ear.jpg", "subset-1/000_left_ear.jpg", "subset-1/cover.jpg"]
    assert read("ami", names, "subject", "side") == ([("000", "left"), ("000", "right")], names[2:])


def test_earvns_subject_is_the_folders_number_without_the_name(read):
    names = ["EarVN1.0 dataset/Images/053.A Name/052 (1).jpg", "099.Other/1.jpg"]
    assert sorted(read("earvn", names, "id", "subject", "gender")[0]) == [
        ("053/052 (1).jpg", "053", "m"),
        ("099/1.jpg", "099", "f"),
    ]


def test_awe_takes_its_annotations(read, tmp_path):
    entry = {"file": "01.png", "d": "l", "accessories": 2, "overlap": 0}
    entry |= {"hYaw": 1, "hPitch": -1, "hRoll": 0}
    (tmp_path / "001").mkdir()
    person = {"gender": "f", "ethnicity": 99, "data": {"01": entry}}
    (tmp_path / "001/annotations.json").write_text(json.dumps(person))
    found, _ = read(
        "awe", ["001/01.png", "train.txt"], "subject", "side", "ethnicity", "accessories"
    )
    assert found == [("001", "left", "99", "2")]
    with pytest.raises(AuricleError, match=r"doesn't describe 02\.png"):
        read("awe", ["001/02.png"])


def test_uerc(read):
    names = ["data/public/0001/01.png", "data/public/0651/001.jpg", "data/public_annotations.csv"]
    assert read("uerc", names, "id", "subject")[0] == [
        ("0001/01.png", "0001"),
        ("0651/001.jpg", "0651"),
    ]


@pytest.mark.parametrize("top", ["", "my ears/", "a/b/"])
def test_folders_with_sides_clutter_and_folders_on_top(read, top):
    names = ["007/Left/1.JPG", "007/r/1.png", "7/耳.png", "7/._x.png", "7/Thumbs.db", "loose.png"]
    found, skipped = read(
        "folders", [top + n for n in names] + ["__MACOSX/7/x.png"], "subject", "side"
    )
    assert found == [("007", "left"), ("007", "right"), ("7", None)]
    assert skipped == [f"{top}loose.png"]


def test_one_subjects_sides_are_not_taken_for_subjects(read):
    assert read("folders", ["ann/left/1.png", "ann/right/1.png"], "subject")[0] == [("ann",)] * 2


def test_a_patterns_groups_become_attributes(read):
    pattern = r"(?P<subject>\d+)_(?P<side>[LR])_(?P<sitting>\w)"
    found = read(
        "pattern", ["a/012_L_b.png", "odd.png"], "subject", "side", "sitting", pattern=pattern
    )
    assert found == ([("012", "left", "b")], ["odd.png"])


def test_a_manifests_paths_sides_and_ids(read, tmp_path):
    (tmp_path / "manifest.csv").write_text("id,path,subject,side\n5,a\\1.png,NA,L\n6,2.png,007,\n")
    assert read("manifest", [], "id", "given_id", "subject", "side")[0] == [
        ("a/1.png", "5", "NA", "left"),
        ("2.png", "6", "007", None),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a.png,1,up", "line 2: the side 'up'"), ("a.png,1,L\n./a.png,2,L", "lines 2 and 3 both")],
)
def test_a_manifests_mistake_names_its_line(read, tmp_path, rows, message):
    (tmp_path / "manifest.csv").write_text(f"path,subject,side\n{rows}")
    with pytest.raises(AuricleError, match=message):
        read("manifest", [])
