"""`auricle deocclude`: its files with a stand-in for the networks, and once with the real ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps

import auricle
from auricle.data.layouts.listing import list_images
from auricle.data.synthetic.render import render_ear
from auricle.recognizer import deocclusion_chains
from auricle.tools.accessories.annotations import accessory_annotation
from auricle.tools.interface import singly


def with_white_stud(size=(700, 900), mode="RGB"):
    ear = render_ear(1, 0, "left", size=(64, 88), accessory_rate=0).pixels
    pixels = np.array(Image.fromarray(ear.clip(0, 200)).resize(size))
    pixels[round(0.8 * size[1]) :][:20, size[0] // 2 :][:, :20] = 255
    return Image.fromarray(pixels).convert(mode)


@pytest.fixture
def seen(monkeypatch):
    """Whatever is white counts as an accessory. The list gets the size of each image."""
    sizes = []

    def find(_, pixels):
        sizes.append(pixels.shape)
        return accessory_annotation(pixels.min(2) > 250, 0.9)

    monkeypatch.setattr("auricle.recognizer.preparer.load_tool", lambda *_: singly(find))
    monkeypatch.setattr(deocclusion_chains, "cached_weights", lambda _: Path())
    return sizes


@pytest.fixture
def images(work):
    (folder := work / "in" / "ann").mkdir(parents=True)
    with_white_stud().save(folder / "a.bmp")
    Image.fromarray(render_ear(2, 0, "left").pixels.clip(0, 200)).save(folder / "a.jpg")
    (folder / "broken.png").write_text("no image")
    return folder.parent


def table_of(work):
    return pd.read_csv(work / "out/prepared.csv", index_col="path")


def test_only_masked_pixels_change_and_other_files_are_copied(seen, images, command, work):
    outcomes = json.loads(command("deocclude", images, "-o", "out", "--json").stdout)["outcomes"]
    assert outcomes == {"restored": 1, "nothing_found": 1, "unreadable": 1}
    outputs = table_of(work)["output"]
    assert (work / "out" / outputs["ann/a.jpg"]).read_bytes() == (images / "ann/a.jpg").read_bytes()
    before, after = np.array(with_white_stud()), np.array(Image.open(work / "out/ann/a.png"))
    mask = np.array(Image.open(work / "out/deocclusion_masks/ann/a.png")) > 0
    assert np.array_equal(mask, before.min(2) > 250)
    assert np.array_equal(before[~mask], after[~mask]) and after.max() <= 210
    assert (work / "out/deocclusion_sheet.png").exists()
    assert sorted(map(str, list_images(work / "out"))) == sorted(outputs.dropna())


@pytest.mark.parametrize("mode", ["L", "LA", "RGBA"])
def test_a_turned_grey_or_transparent_image_stays_so(seen, command, work, mode):
    image, exif = with_white_stud((120, 160), mode), Image.Exif()
    if "A" in mode:
        image.paste((90,) * len(mode), (0, 0, 9, 9))
    exif[0x0112] = 6
    image.rotate(90, expand=True).save("one.png", exif=exif)
    assert command("deocclude", "one.png", "-o", "out").returncode == 0
    after = ImageOps.exif_transpose(Image.open("out/one.png"))
    mask = np.array(Image.open("out/deocclusion_masks/one.png")) > 0
    assert after.mode == mode and mask.sum() == 400
    assert np.array_equal(np.array(after)[~mask], np.array(image)[~mask])


def test_it_goes_on_after_an_interruption(seen, images, command, monkeypatch, work):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("shutil.copyfile", fill_the_disk)
        assert command("deocclude", images, "-o", "out").returncode != 0
    seen.clear()
    assert command("deocclude", images, "-o", "out").returncode == 0
    assert (len(seen), table_of(work)["output"].count()) == (1, 2)


def test_a_changed_outcome_leaves_one_file_and_a_users_file_stays(seen, images, command, work):
    command("deocclude", images, "-o", "out")
    Image.new("RGB", (9, 9)).save(images / "ann/a.bmp")
    command("deocclude", images, "-o", "out")
    assert sorted(file.name for file in (work / "out/ann").iterdir()) == ["a-2.jpg", "a.bmp"]
    (work / "out/deocclusion_sheet.png").write_text("mine")
    done = command("deocclude", images, "-o", "out")
    assert done.returncode == 2 and "has been edited" in done.stderr


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["-o", "in/out"], "outside them"),
        (["-o", "out", "--threshold", "2"], "up to 1"),
        (["-o", "out", "--condition", "gated"], "Add --run"),
        (["-o", "out", "--run", "results", "--inpainter", "lama"], "its own tools"),
        (["-o", "out", "--lama-weights", "big.pt"], "--inpainter lama"),
    ],
)
def test_a_mistake_is_refused_before_any_work(images, command, work, options, remedy):
    done = command("deocclude", images, *options)
    assert done.returncode == 2 and remedy in done.stderr
    assert not (work / "out").exists()


def test_the_real_networks_remove_a_drawn_accessory_from_python_too(hub, command, work):
    for repository in ("google/owlvit-base-patch32", "facebook/sam2.1-hiera-tiny"):
        hub(repository)
    ear = render_ear(3, 0, "left", accessory_rate=1)
    Image.fromarray(ear.pixels).save("ear.png")
    assert command("deocclude", "ear.png", "-o", "out", "--device", "cpu").returncode == 0
    cleaned = np.array(Image.open("out/ear.png"))
    changed = (cleaned != ear.pixels).any(2)
    assert changed[ear.accessory_mask].mean() > 0.8
    assert changed[ear.ear_mask & ~ear.accessory_mask].mean() < 0.1
    assert np.array_equal(auricle.deocclude(ear.pixels, device="cpu"), cleaned)
