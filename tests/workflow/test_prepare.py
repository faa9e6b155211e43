import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from auricle.data.image_set import ImageSet
from auricle.errors import AuricleError
from auricle.recognizer.preparing import prepare_images


@pytest.fixture
def results(tiny_run):
    return tiny_run / "results/tiny"


@pytest.fixture
def images(tiny_run, tmp_path):
    drawn = next(tiny_run.glob("results/store/synthesize/*/pictures"))
    return shutil.copytree(drawn, tmp_path / "in")


def test_it_gives_what_the_workflow_gave(results, images, tiny_run, tmp_path):
    (images / "broken.jpg").write_text("no image")
    Image.open(images / "001_00.png").save(images / "001_00.bmp")
    command = [
        sys.executable,
        "-m",
        "auricle",
        "prepare",
        results,
        images,
        "-o",
        tmp_path / "out",
    ]
    summary = json.loads(subprocess.check_output([*command, "--condition", "aligned", "--json"]))
    table = pd.read_csv(tmp_path / "out/prepared.csv", index_col="path")
    assert summary["images"] == len(table) == 56
    assert table["status"]["broken.jpg"].startswith("unreadable")
    assert table["output"].dropna().is_unique

    aligned = ImageSet(next(tiny_run.glob("results/store/join/ears-align-" + "?" * 12)))
    ours = table.loc[aligned.manifest["id"].str.removeprefix("pictures/")]
    assert ours["angle"].tolist() == pytest.approx(aligned.manifest["step_angle"].tolist(), abs=0.5)
    outputs = [np.asarray(Image.open(tmp_path / "out" / name)) for name in ours["output"]]
    assert (
        np.mean([np.array_equal(a, aligned[b]) for a, b in zip(outputs, aligned.ids, strict=True)])
        > 0.9
    )
    assert (ours["side"].to_numpy() == aligned.manifest["side"]).mean() > 0.7


def test_mistakes_are_explained_and_lose_nothing(results, images, tmp_path):
    before = {file: file.read_bytes() for file in images.iterdir()}
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/001_00.png").write_text("mine")
    for arguments, message in [
        ((results, images, images, "aligned"), "among the input images"),
        ((results, images, tmp_path / "taken", "aligned"), "would be overwritten"),
        ((results, images, tmp_path / "out", "alined"), "Did you mean 'aligned'"),
        ((tmp_path, images, tmp_path / "out", "aligned"), "run.json is missing"),
        ((results, tmp_path / "none", tmp_path / "out", "aligned"), "does not exist"),
    ]:
        with pytest.raises(AuricleError, match=message):
            prepare_images(*arguments)
    assert {file: file.read_bytes() for file in images.iterdir()} == before
    assert not (tmp_path / "out").exists()


def test_the_accessory_fraction_is_the_share_of_pixels_masked(results, images, tmp_path):
    table = prepare_images(results, images, tmp_path / "gated", "gated")
    prepare_images(results, images, tmp_path / "aligned", "aligned")
    changed = [
        np.not_equal(*(Image.open(tmp_path / c / name) for c in ("aligned", "gated"))).any(2).mean()
        for name in table["output"]
    ]
    replaced = table["accessory_fraction"] * (table["restoration"] == "restored")
    assert replaced.tolist() == pytest.approx(changed, abs=0.01)
    assert 0 < (table["accessory_fraction"] > 0).mean() < 1


def test_an_interrupted_call_goes_on_and_ends_as_an_unbroken_one(
    results, images, tmp_path, monkeypatch
):
    unbroken = prepare_images(results, images, tmp_path / "unbroken", "aligned")
    save, saved = Image.Image.save, []

    def save_all_but_the_eleventh(image, file, *more):
        saved.append(file)
        if len(saved) == 11:
            raise KeyboardInterrupt
        save(image, file, *more)

    monkeypatch.setattr(Image.Image, "save", save_all_but_the_eleventh)
    with pytest.raises(KeyboardInterrupt):
        prepare_images(results, images, tmp_path / "out", "aligned")
    resumed = prepare_images(results, images, tmp_path / "out", "aligned")
    assert len(saved) == len(unbroken) + 1
    pd.testing.assert_frame_equal(resumed, unbroken, atol=1e-3)


def test_deocclude_takes_a_runs_masker_and_inpainter_to_unaligned_images(
    results, images, command, work
):
    done = command("deocclude", images, "-o", "out", "--run", results, "--condition", "aligned")
    assert done.returncode == 2 and "--condition: gated" in done.stderr
    assert command("deocclude", images, "-o", "out", "--run", results).returncode == 0
    table = pd.read_csv(work / "out/prepared.csv")
    assert "restored" in set(table["restoration"])
    for name in table["path"]:
        before, after, mask = (
            np.array(Image.open(folder / name))
            for folder in (images, work / "out", work / "out/deocclusion_masks")
        )
        assert np.array_equal(before[mask == 0], after[mask == 0])
