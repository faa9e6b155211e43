"""AWE and UERC are not at hand, so their readers meet made-up trees of the documented form."""

import csv
import io
import json
import os
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from auricle.data.layouts.readers import read_layout
from auricle.errors import AuricleError


@pytest.fixture
def read(tmp_path):
    def run(layout, names, *columns, pattern=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        listing = read_layout(layout, tmp_path, pattern)
        found = [tuple(image.get(column) for column in columns) for image in listing.images]
        return found, [skipped["path"] for skipped in listing.skipped]

    return run


def test_real_ami_has_its_published_counts(ami):
    images = read_layout("ami", ami).images
    assert Counter(Counter(image["subject"] for image in images).values()) == {7: 100}
    assert Counter(image["side"] for image in images) == {"right": 600, "left": 100}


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


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["top/Left ear/a/1.png", "top/right/b/1.png"],
            [("a", "left", None), ("b", "right", None)],
        ),
        (["Test/a/L/1.png", "train/a/1.png"], [("a", "left", "test"), ("a", None, "train")]),
        (["K/1.png", "L/1.png"], [("K", None, None), ("L", None, None)]),
        (["left/1.png", "right/1.png"], []),
    ],
)
def test_sides_and_splits_above_the_subjects(read, names, expected):
    assert read("folders", names, "subject", "side", "split")[0] == expected


def test_content_finds_images_that_the_suffix_hides(read, tmp_path, noise):
    (tmp_path / "a").mkdir()
    for name, form in {"bare": "JPEG", "1.dat": "PNG", "2.txt": "WEBP", "3.NEF": "TIFF"}.items():
        Image.fromarray(noise()).save(tmp_path / "a" / name, form)
    for name, text in {"notes.txt": "BMI of each", "README": "BM", "order": "P1 first"}.items():
        (tmp_path / "a" / name).write_text(text)
    assert read("folders", [], "path") == ([("a/1.dat",), ("a/2.txt",), ("a/bare",)], ["a/3.NEF"])


def test_a_name_that_is_not_utf8_is_explained(read):
    with pytest.raises(AuricleError, match=r"Zo\\xeb/1\.png is not UTF-8"):
        read("folders", [os.fsdecode(b"Zo\xeb/1.png")])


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
    [
        ("a.png,1,up", "line 2: the side 'up'"),
        ("a.png,1,L\n./a.png,2,L", "lines 2 and 3 both"),
        ("C:\\ears\\a.png,1,L", "line 2: .* lies on a Windows drive"),
        ("twin.png,1,L", "line 2: twin.png could be TWIN.png or Twin.png"),
    ],
)
def test_a_manifests_mistake_names_its_line(read, tmp_path, rows, message):
    (tmp_path / "manifest.csv").write_text(f"path,subject,side\n{rows}")
    with pytest.raises(AuricleError, match=message):
        read("manifest", ["Twin.png", "TWIN.png"])


SIDE_SPELLINGS = {"L": "left", "Left": "left", " r ": "right", "RIGHT": "right", "": None}


@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["007", "7", "NA", "1e3", "Zoë", "O'Neil; Jr., B", "=1+1"]),
            st.sampled_from(list(SIDE_SPELLINGS)),
            st.sampled_from([str, str.upper, lambda path: path.replace("/", "\\"), "./{}".format]),
        ),
        min_size=1,
        max_size=5,
    ),
    order=st.permutations([0, 1, 2]),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    above=st.sampled_from([[], [["Ears by path, and subject"], []]]),
)
def test_any_manifest_names_the_files_on_disk(
    tmp_path_factory, rows, order, delimiter, encoding, line_end, above
):
    root = tmp_path_factory.mktemp("manifest")
    (root / "my ears").mkdir()
    table, expected = [["Path ", " SUBJECT", "side"]], []
    for number, (subject, side, spell) in enumerate(rows):
        path = f"my ears/é {number}.jpg"
        (root / (on_disk := unicodedata.normalize("NFD", path))).touch()  # as macOS names it
        table += [[spell(path), subject, side], ["", "", ""]]
        expected.append((on_disk, subject, SIDE_SPELLINGS[side]))
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=line_end)
    writer.writerows(above + [[row[column] for column in order] for row in table])
    (root / "manifest.csv").write_bytes(text.getvalue().encode(encoding))
    found = read_layout("manifest", root).images
    assert [(row["path"], row["subject"], row.get("side")) for row in found] == expected


def test_a_mask_is_watched_under_the_name_that_it_has_on_disk(tmp_path):
    (tmp_path / "A.PNG").touch()
    (tmp_path / "manifest.csv").write_text(f"path,subject,mask,of\n1.jpg,ann,a.png,{'x' * 300}.jpg")
    assert "A.PNG" in read_layout("manifest", tmp_path).sources
