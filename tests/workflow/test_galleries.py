"""A user's own network, exported, with stored galleries and the quality of images."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics.pairwise import cosine_similarity

import auricle
from auricle.cli.recognition import enrol, identify
from auricle.data.synthetic.render import render_ear
from auricle.errors import AuricleError
from auricle.files import atomic, read_json
from auricle.recognizer.gallery import StoredGallery

BLACK = np.zeros((90, 60, 3), np.uint8)


def ear(person, number=0):
    return render_ear(person, number, "left", size=(64, 88)).pixels


def exported(study, name, out):
    """In a process of its own, so that this one never imports the user's code."""
    command = [sys.executable, "-m", "auricle", "export", "results/study", name, "-o", out]
    return subprocess.run(command, cwd=study.folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(finished_study, tmp_path_factory):
    out = tmp_path_factory.mktemp("own") / "model"
    done = exported(finished_study, "pairs", out)
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture(scope="module")
def model(folder):
    return auricle.load(folder)


@pytest.fixture
def gallery(model, tmp_path):
    people = {"Zoë Quist": [ear(0), ear(0, 1)], "007": [ear(1), ear(1, 1)], "7": ear(2)}
    assert model.enrol(people, tmp_path / "known")["added"] == 5
    return tmp_path / "known"


def test_an_own_network_embeds_as_in_its_run_without_its_code(folder, model, finished_study):
    assert {file.suffix for file in folder.rglob("*.*")} == {".json", ".onnx", ".safetensors"}
    (stored,) = finished_study.folder.glob("results/store/embed/*/embeddings.npy")
    images = sorted(finished_study.folder.glob("images/[246]-*.bmp"))
    assert model.embed(images) == pytest.approx(np.load(stored), abs=1e-5)
    assert "net" not in sys.modules


def test_its_cost_follows_from_its_one_convolution(folder):
    cost = read_json(folder / "card.json")["cost"]
    assert (cost["parameters"], cost["flops"]) == (8 * 27 + 8, 2 * 8 * 27 * 6 * 10)


def test_code_that_has_changed_since_the_run_is_not_exported(study, tmp_path):
    code = study.folder / "net.py"
    code.write_text(code.read_text().replace("tanh", "relu"))
    done = exported(study, "pairs", tmp_path / "out")
    assert (done.returncode, (tmp_path / "out").exists()) == (2, False)
    assert "net" in done.stderr


def test_a_stored_gallery_ranks_by_each_persons_best_image(model, gallery):
    known = {"Zoë Quist": [ear(0), ear(0, 1)], "007": [ear(1), ear(1, 1)], "7": [ear(2)]}
    probes = [ear(person, 2) for person in range(4)]
    for probe, answer in zip(probes, model.identify(gallery, probes), strict=True):
        best = {
            name: cosine_similarity(model.embed([probe]), model.embed(images)).max()
            for name, images in known.items()
        }
        found = {each["subject"]: each["score"] for each in answer["candidates"]}
        assert found == pytest.approx(best, abs=1e-5)
        assert list(found.values()) == sorted(found.values(), reverse=True)


def test_removing_someone_gives_the_file_that_never_had_them(model, gallery, tmp_path):
    model.identify(gallery, ear(0))  # which opens it
    model.enrol(None, gallery, remove="Zoë Quist")
    model.enrol({"007": [ear(1, 1), ear(1)], "7": ear(2)}, tmp_path / "others")
    assert gallery.read_bytes() == (tmp_path / "others").read_bytes()
    assert {each["subject"] for each in model.identify(gallery, ear(0))["candidates"]} == {
        "007",
        "7",
    }


def test_an_image_is_enrolled_only_once(model, gallery):
    summary = model.enrol({"7": [ear(2), ear(2, 1)], "new": ear(3)}, gallery)
    assert (summary["added"], summary["images"], summary["subjects"]) == (2, 7, 4)


def test_another_model_is_refused(finished_study, gallery, tmp_path):
    assert exported(finished_study, "names", tmp_path / "other").returncode == 0
    other, before = auricle.load(tmp_path / "other"), gallery.read_bytes()
    with pytest.raises(AuricleError, match="another model"):
        other.identify(gallery, ear(0))
    with pytest.raises(AuricleError, match="another model"):
        other.enrol({"new": ear(3)}, gallery)
    assert gallery.read_bytes() == before


def test_mistakes_and_a_failed_write_lose_nothing(model, gallery, tmp_path, monkeypatch):
    before = gallery.read_bytes()
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(AuricleError, match="is no gallery"):
        model.enrol({"new": ear(3)}, notes)
    with pytest.raises(AuricleError, match="unknown subject"):
        model.enrol({"new": ear(3)}, gallery, remove=["7", "Zoe"])
    (cut := tmp_path / "cut").write_bytes(before[:-9])
    with pytest.raises(AuricleError, match="damaged"):
        model.identify(cut, ear(0))

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        model.enrol({"new": ear(3)}, gallery)
    assert (gallery.read_bytes(), notes.read_text()) == (before, "mine")


def test_a_poor_image_is_warned_of_or_refused(folder, model, gallery):
    answer = model.verify(ear(0), BLACK)
    assert answer["quality"][0] > 0.2 > answer["quality"][1]
    assert [warning[:24] for warning in answer["warnings"]] == ["The second image is poor"]
    strict = auricle.load(folder, refuse_poor=True)
    with pytest.raises(AuricleError, match="second image is refused"):
        strict.verify(ear(0), BLACK)
    answers = strict.identify(gallery, [ear(2), BLACK], threshold=0)
    assert [(each["subject"], each["refused"]) for each in answers] == [("7", False), (None, True)]
    assert strict.enrol({"dark": BLACK, "new": ear(3)}, gallery)["added"] == 1
    assert "dark" not in StoredGallery.read(gallery).subjects


def test_the_commands_enrol_identify_and_remove(folder, tmp_path, capsys):
    for person, name in enumerate(["ann", "bo", "cy"]):
        (tmp_path / "people" / name).mkdir(parents=True)
        Image.fromarray(ear(person)).save(tmp_path / "people" / name / "1.png")
    Image.fromarray(ear(5)).save(probe := tmp_path / "probe.png")
    enrol(folder, known := tmp_path / "known", tmp_path / "people")
    enrol(folder, known, probe, subject="di")
    enrol(tmp_path / "a lost model", known, remove=["bo"])
    assert StoredGallery.read(known).subjects == ["ann", "cy", "di"]
    identify(folder, known, [probe], threshold=0)
    assert f"{probe}: di  (di 1.000" in capsys.readouterr().out


def test_ids_that_read_alike_are_one_person(model, tmp_path):
    model.enrol({7: ear(0), "7": ear(0, 1), "Zoë": ear(1)}, file := tmp_path / "known")
    model.enrol({"7": ear(0, 2), " Zoe\u0308": ear(1, 1), np.int64(8): ear(2)}, file)
    assert StoredGallery.read(file).subjects == [7, 8, "Zoë"]
    model.enrol(None, file, remove=8)
    assert model.enrol(None, file, remove="Zoe\u0308")["images"] == 3


@pytest.mark.parametrize(
    ("people", "cause"), [({" ": BLACK}, "has no name"), ([BLACK], "doesn't say who is who")]
)
def test_images_without_a_name_are_refused(model, tmp_path, people, cause):
    with pytest.raises(AuricleError, match=cause):
        model.enrol(people, tmp_path / "known")
    assert not list(tmp_path.iterdir())


def test_nobody_drops_out_in_silence(folder, gallery):
    strict, before = auricle.load(folder, refuse_poor=True), gallery.read_bytes()
    with pytest.raises(AuricleError, match="No new image of '007'"):
        strict.enrol({"007": BLACK, "new": ear(3)}, gallery, remove="007")
    assert gallery.read_bytes() == before
    warnings = strict.enrol({"dark": BLACK, "none": [], "new": ear(3)}, gallery)["warnings"]
    assert "No image of 'dark', 'none' is left for the gallery." in warnings


def test_one_image_of_two_people_is_warned_of_when_it_is_enrolled(model, gallery):
    assert "'Zoë Quist', 'bo' have the same image" in str(model.enrol({"bo": ear(0)}, gallery))
    assert "same image" not in str(model.enrol({"cy": ear(4)}, gallery))


def test_a_gallery_is_of_the_model_as_it_was_loaded(folder, model, tmp_path):
    loaded = auricle.load(copy := shutil.copytree(folder, tmp_path / "copy"))
    shutil.rmtree(copy)
    loaded.enrol({"ann": ear(0)}, tmp_path / "known")
    assert model.identify(tmp_path / "known", ear(0), threshold=0)["subject"] == "ann"


def test_one_persons_folder_points_to_the_option_for_it(folder, tmp_path, capsys):
    for number, sitting in enumerate(["s1", "s2"]):
        (place := tmp_path / "new/dan" / sitting).mkdir(parents=True)
        Image.fromarray(ear(0, number)).save(place / "a.png")
    enrol(folder, tmp_path / "wrong", tmp_path / "new")
    said = capsys.readouterr()
    assert "Enrolled as 's1', 's2'." in said.out
    assert "--subject" in said.err
    for images in (place, place / "a.png"):
        with pytest.raises(AuricleError, match="--subject"):
            enrol(folder, tmp_path / "known", images)
    (place / "empty.png").touch()
    enrol(folder, tmp_path / "known", tmp_path / "new", subject="dan")
    assert "empty.png is left out" in capsys.readouterr().err
    assert len(StoredGallery.read(tmp_path / "known")) == 2


def test_removing_from_a_mistyped_path_makes_nothing(folder, tmp_path):
    with pytest.raises(AuricleError, match="does not exist"):
        enrol(folder, tmp_path / "no/such", remove=["ann"])
    assert not list(tmp_path.iterdir())


def test_an_export_fills_the_working_folder_without_replacing_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with atomic(tmp_path) as partial:
        (partial / "networks").mkdir(parents=True)
    assert list(Path().iterdir()) == [Path("networks")]
