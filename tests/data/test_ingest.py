import os
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from auricle.data import decoding
from auricle.data.ingest import index_dataset
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.store.source_changes import changes_since


@pytest.fixture
def folder(tmp_path, noise):
    for subject in "ab":
        (tmp_path / "data" / subject).mkdir(parents=True)
        for number in range(3):
            Image.fromarray(noise(12 + number)).save(tmp_path / f"data/{subject}/{number}.bmp")
    return tmp_path / "data"


@pytest.mark.parametrize("shards", [1, 4, 9])
def test_the_set_holds_every_pixel_and_needs_no_file_again(folder, ingest, shards):
    expected = {f"{f.parent.name}/{f.name}": np.asarray(Image.open(f)) for f in folder.glob("*/*")}
    images, whole = ingest(folder, "folders", shards), ingest(folder, "folders")
    shutil.rmtree(folder)
    assert images.ids == sorted(expected)
    assert all(np.array_equal(images[name], pixels) for name, pixels in expected.items())
    assert images.fingerprint == whole.fingerprint


def test_cleaning_lists_what_it_drops(folder, ingest):
    Image.open(folder / "a/0.bmp").save(folder / "a/copy.png")
    shutil.copy(folder / "a/1.bmp", folder / "b/stray.bmp")
    (folder / "a/empty.jpg").touch()
    (folder / "a/text.jpg").write_text("not an image")
    (folder / "b/cut.bmp").write_bytes((folder / "b/0.bmp").read_bytes()[:-100])
    images = ingest(folder, "folders", shards=3)
    dropped = pd.read_csv(images.folder / "dropped.csv", index_col="path")
    assert len(images) == 6
    assert dropped["reason"].str[:22].to_dict() == {
        "a/copy.png": "duplicate of a/0.bmp",
        "b/stray.bmp": "duplicate of a/1.bmp, ",
        "a/empty.jpg": "unreadable: empty file",
        "a/text.jpg": "unreadable: not an ima",
        "b/cut.bmp": "unreadable: image file",
    }
    assert list(dropped.index[dropped["two_subjects"]]) == ["b/stray.bmp"]
    assert "under two subjects" in read_json(images.folder / "summary.json")["warnings"][0]
    with pytest.raises(AuricleError, match="3 of 11 images can't be read"):
        ingest(folder, "folders", max_unreadable=0.2)


def test_copies_of_a_folder_are_duplicates_though_they_repeat_ids(tmp_path, ingest, noise):
    image = Image.fromarray(noise())
    for copy in "abc":
        (tmp_path / copy).mkdir()
        image.save(tmp_path / copy / "000_up_ear.png")
    assert ingest(tmp_path, "ami").ids == ["000_up_ear.png"]


def test_a_difference_from_the_published_counts_is_reported(folder, ingest):
    summary = read_json(ingest(folder, "folders", release="opib").folder / "summary.json")
    assert (
        "6 images of 2 subjects, but OPIB was published with 907 of 152" in summary["warnings"][0]
    )


def test_a_subject_with_one_image_is_reported(folder, ingest):
    for name in ("b/1.bmp", "b/2.bmp"):
        (folder / name).unlink()
    (warning,) = read_json(ingest(folder, "folders").folder / "summary.json")["warnings"]
    assert warning.startswith("Subjects with only one image: 'b'.")


def test_a_missing_decoder_stops_the_run_and_drops_nothing(folder, ingest, monkeypatch):
    monkeypatch.setattr(decoding, "readable_formats", lambda: ("BMP",))
    (folder / "a/phone.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(12))
    with pytest.raises(AuricleError, match=r"phone\.heic can't be read.*`heic` extra"):
        ingest(folder, "folders")


def test_the_wrong_layout_is_explained(folder, ingest):
    with pytest.raises(AuricleError, match=r"fits the ami layout\. a/0\.bmp doesn't"):
        ingest(folder, "ami")


@pytest.mark.parametrize(
    ("change", "is_noticed"),
    [
        (lambda file: os.utime(file, (0, 0)), False),
        (lambda file: file.with_name(".DS_Store").touch(), False),
        (lambda file: file.with_name("notes.txt").touch(), False),
        (lambda file: file.write_bytes(file.read_bytes()[:-3] + b"new"), True),
        (lambda file: shutil.copy(file, file.with_name("added.bmp")), True),
        (lambda file: file.unlink(), True),
    ],
)
def test_changed_content_is_noticed(folder, tmp_path, change, is_noticed):
    os.utime(folder / "a/0.bmp", (1, 1))
    index_dataset(folder, tmp_path / "index", "folders")
    change(folder / "a/0.bmp")
    assert bool(changes_since(folder, tmp_path / "index/sources.json")) == is_noticed
