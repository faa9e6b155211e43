import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest


@pytest.fixture
def untidy(images):
    names = ["007/Left/1.JPG", "007/R/耳 2", "7/1.png", "7/2.dat", "NA/1.tif", "7/._1.png"]
    folder = images(*(f"top/{name}" for name in names), "__MACOSX/7/1.png", "top/loose.png")
    (folder / "top/7/Thumbs.db").write_bytes(b"clutter")
    (folder / "top/7/empty.jpg").touch()
    (folder / "top/7/cut.bmp").write_bytes((folder / "top/7/1.png").read_bytes()[:-50])
    shutil.copy(folder / "top/7/1.png", folder / "top/7/again.png")
    return folder


def test_an_untidy_folder_is_counted_as_a_run_counts_it(command, untidy, ingest):
    found = json.loads(command("check", untidy, "--json").stdout)
    assert (found["layout"], found["images"], found["subjects"]) == ("folders", 5, 3)
    assert found["sides"] == {"left": 1, "right": 1, "unknown": 3}
    names = sorted(file["path"].rpartition("/")[2] for file in found["skipped"])
    assert names == ["again.png", "cut.bmp", "empty.jpg", "loose.png"]
    dropped = pd.read_csv(ingest(untidy, "folders").folder / "dropped.csv")
    assert found["skipped"] == dropped[["path", "reason"]].to_dict("records")


def test_the_text_lists_what_is_skipped_and_why_a_run_would_stop(command, untidy):
    text = command("check", untidy).stdout
    assert "top/7/empty.jpg: unreadable: empty file" in text
    assert "2 of 8 images can't be read, and a run stops at more than 5%" in text
    assert "only one image: 'NA'" in text


@pytest.mark.parametrize(
    ("names", "warning"),
    [
        (["ann/1.png", "ann/2.png"], "only one subject, 'ann'"),
        (["ann/1.png", "bob/1.png"], "Every subject has only one image"),
        (
            ["Ann/1.png", "Ann/2.png", "ann /1.png", "ann /2.png"],
            "'Ann', 'ann' count as different",
        ),
        (["men/a/1.png", "men/b/1.png", "women/c/1.png", "women/d/1.png"], "as subject 'men'"),
        (["a_1.png", "a_2.png", "b_1.png", "b_2.png"], "a_1.png shows 'a'"),
    ],
)
def test_what_may_surprise_is_explained(command, images, names, warning):
    (found,) = json.loads(command("check", images(*names), "--json").stdout)["warnings"]
    assert warning in found


@pytest.mark.parametrize(
    ("size", "is_warned"),
    [((702, 492), False), ((112, 112), False), ((640, 480), True), ((200, 300), True)],
)
def test_uncropped_photos_get_a_warning(command, images, size, is_warned):
    text = command("check", images("a/1.png", "a/2.png", "b/1.png", size=size)).stdout
    assert ("`locate`" in text) == is_warned


def test_a_manifest_in_the_folder_decides_unless_a_layout_is_given(command, images):
    folder = images("a/1.png", "a/2.png", "b/1.png")
    (folder / "labels.csv").write_text("path,subject\na/1.png,x\na/2.png,y\ngone.png,y\n")
    found = json.loads(command("check", folder, "--json").stdout)
    assert found["skipped"] == [{"path": "gone.png", "reason": "unreadable: no such file"}]
    assert "leaves out 1 of the folder's images, such as b/1.png" in str(found["warnings"])
    assert "Images    3" in command("check", folder, "--layout", "folders").stdout


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("absent", [], "does not exist"),
        ("ears.zip", [], "Unpack it"),
        ("a/1.png", [], "a single image"),
        (".", ["--layout", "ami"], "fits the ami layout"),
        (".", ["--layout", "manifest"], "manifest.csv does not exist"),
    ],
)
def test_a_mistake_exits_with_2(command, images, name, options, message):
    (folder := images("a/1.png")).joinpath("ears.zip").touch()
    done = command("check", folder / name, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_init_and_so_check_load_no_torch_and_change_no_data(untidy, work):
    def state():
        return {path: path.stat().st_mtime_ns for path in [untidy, *untidy.rglob("*")]}

    before = state()
    call = [sys.executable, "-X", "importtime", "-m", "auricle", "init", untidy]
    done = subprocess.run(call, capture_output=True, text=True, check=True)
    assert " auricle.cli.inspect_dataset\n" in done.stderr
    assert " torch\n" not in done.stderr
    assert state() == before
