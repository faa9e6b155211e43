"""Varied and broken manifests, labels and folders end in a result or a message, never otherwise."""

import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

many = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])

WORDS = ["1", "01", "001", "0002", "ann", "Ann", "ann_left", "L", "r", "left", "train", "test"]
WORDS += ["val", "耳", "٣", "²", "a b", "NA", "-", "=1", "_", "001.Bo", "9" * 30, "001_back_ear"]
COLUMNS = [
    "side",
    "id",
    "split",
    "digest",
    "problem",
    "group",
    "native_width",
    "reason",
    "Path",
    "",
]
PATHS = [
    "a/1.png",
    "a\\2.png",
    "./b/1.png",
    "B/2.PNG",
    "b",
    "../x.png",
    "C:\\1.png",
    "/",
    "x" * 300,
]
cells = st.sampled_from(WORDS + PATHS + ["", '"', "\0", "a/1.png\0"]) | st.text(max_size=4)


@st.composite
def tables(draw, header, rows):
    """A sound table with some more columns, and a few cells replaced."""
    more = draw(st.lists(st.sampled_from(COLUMNS), max_size=2))
    table = [header + more, *(row + [draw(st.sampled_from(WORDS)) for _ in more] for row in rows)]
    for _ in range(draw(st.integers(0, 2))):
        row = draw(st.sampled_from(table))
        row[draw(st.integers(0, len(row) - 1))] = draw(cells)
    between, end = draw(st.sampled_from(",;\t")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text = end.join(map(between.join, table[: draw(st.sampled_from([1, 2, 9, 9, 9]))]))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), "replace")


def write_image(file, number):
    file.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(number).integers(0, 256, (6, 4, 3), np.uint8)
    Image.fromarray(pixels).save(file, "PNG")


def result_or_message(done):
    assert done.returncode in (0, 2), done.stderr
    assert "Traceback" not in done.stderr
    assert done.stdout if done.returncode == 0 else "Error" in done.stderr
    return json.loads(done.stdout) if done.returncode == 0 and "--json" in done.args else None


ROWS = [[f"{subject}/{number}.png", subject] for subject in "ab" for number in (1, 2)]


@many
@given(content=tables(["path", "subject"], ROWS))
def test_any_manifest(command, tmp_path_factory, content):
    folder = tmp_path_factory.mktemp("manifest")
    for number, (path, _) in enumerate(ROWS):
        write_image(folder / path, number)
    (folder / "list.csv").write_bytes(content)
    if summary := result_or_message(command("check", folder / "list.csv", "--json")):
        assert 1 <= summary["subjects"] <= summary["images"] <= 4


@many
@given(
    content=tables(["subject"], [[row[1]] for row in ROWS]),
    flags=st.sets(st.sampled_from(["--side-in-subject", "--merge-spellings"])),
)
def test_any_labels(command, work, content, flags):
    np.save(work / "e.npy", np.random.default_rng(0).normal(size=(4, 3)))
    (work / "l.csv").write_bytes(content)
    if metrics := result_or_message(command("score", "e.npy", "l.csv", "--json", *sorted(flags))):
        assert metrics["genuine_pairs"] + metrics["impostor_pairs"] == 6


names = st.builds(
    str.join, st.sampled_from("_ -"), st.lists(st.sampled_from(WORDS), min_size=1, max_size=2)
)


@pytest.mark.parametrize("layouts", [[None], ["folders", "ami", "earvn", "awe", "uerc"]])
@many
@given(
    files=st.lists(st.tuples(st.lists(names, max_size=3), names, st.integers(0, 9)), max_size=10),
    data=st.data(),
)
def test_any_folder(command, tmp_path_factory, layouts, files, data):
    folder = tmp_path_factory.mktemp("layout")
    for parents, name, number in files:
        write_image(file := folder.joinpath(*parents, f"{name}.png"), number)
        if number == 0:
            file.write_bytes(b"no image")
    layout = data.draw(st.sampled_from(layouts))
    options = ["--layout", layout] if layout else []
    if summary := result_or_message(command("check", folder, "--json", *options)):
        assert summary["images"] + len(summary["skipped"]) == len(list(folder.rglob("*.png")))
    result_or_message(command("init", folder, "-o", f"{folder.name}.yaml", *options))
