"""When an exported model answers, and calibrating it on other people."""

import json
import shutil

import numpy as np
import pytest
import yaml
from PIL import Image

import auricle
from auricle.cli.recognition import calibrate, verify
from auricle.data.synthetic.render import render_ear
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.recognizer.calibration import calibrate_model
from auricle.recognizer.export import export_model

BLACK = np.zeros((88, 64, 3), np.uint8)
GREEN = np.random.default_rng(0).integers(0, 256, (22, 16, 1)).repeat(4, 0).repeat(4, 1)
GREEN = (GREEN * [0.1, 1, 0.3]).astype(np.uint8)


def ear(person, number=0):
    return render_ear(person, number, "left", size=(64, 88)).pixels


def write_people(folder, people, name="person{}", change=lambda pixels: pixels):
    for person in people:
        (place := folder / name.format(person)).mkdir(parents=True)
        for number in range(4):
            Image.fromarray(change(ear(person, number))).save(place / f"{number}.png")
    return folder


@pytest.fixture(scope="module")
def project(quick_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    write_people(folder / "ears", range(24))
    parts = {"train": {"subjects": ["person0", "person1"]}, "validation": "rest"}
    parts["test"] = {"subjects": ["person2", "person3", "person4"]}
    experiment = {
        "study": "verification",
        "protocols": "subject",
        "grid": {"model": "colour_histogram", "recipe": "frozen"},
    }
    settings = {
        "version": 1,
        "name": "r",
        "datasets": {"d": {"layout": "folders", "path": "ears", "parts": parts}},
        "recipes": {"frozen": {"strategy": "frozen", "canvas": [32, 48]}},
        "experiments": {"e": experiment | {part: f"d:{part}" for part in parts}},
    }
    (folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(folder, "tables")
    assert done.status == 0, done.said[-3000:]
    export_model(folder / "results/r", "e", folder / "model")
    return folder


@pytest.fixture(scope="module")
def model(project):
    return auricle.load(project / "model")


@pytest.fixture
def earlier(project, tmp_path):
    """The model as card.json 2 had it."""
    folder = shutil.copytree(project / "model", tmp_path / "earlier")
    card = read_json(folder / "card.json") | {"format_version": 2}
    del card["calibration"], card["lists_trained_people"]
    for threshold in card["thresholds"]:
        del threshold["false_reject_rate"]
    write_json(folder / "card.json", card)
    for name in ("usual_images.safetensors", "trained_people.json"):
        (folder / name).unlink()
    return folder


def scene():
    return np.asarray(Image.fromarray(ear(9)).resize((1200, 900)))


def test_usual_ears_get_an_answer_with_both_rates(project, model, capsys):
    answer = model.verify(ear(3), ear(3))
    assert (answer["match"], answer["reason"], answer["false_accept_rate"]) == (True, None, 0.01)
    verify(project / "model", *[project / "ears/person3/0.png"] * 2)
    assert f"false-reject rate of {answer['false_reject_rate']:.1%}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("image", "cause"), [(BLACK, "is poor"), (GREEN, "is unlike"), (scene(), "uncropped photo")]
)
def test_other_images_get_scores_but_no_answer_unless_a_threshold_is_given(model, image, cause):
    answer = model.verify(image, image)
    assert (answer["match"], answer["score"]) == (None, pytest.approx(1))
    assert cause in answer["reason"]
    assert model.verify(image, image, threshold=0.9)["match"] is True
    found = model.identify({"ann": image}, image)
    assert (found["subject"], found["candidates"][0]["subject"]) == (None, "ann")
    assert cause in found["reason"]
    assert model.identify({"ann": image}, image, threshold=0.9)["subject"] == "ann"


def test_enrol_leaves_them_out_and_those_that_are_kept_name_nobody(model, tmp_path):
    people = {"ann": ear(3), "dark": BLACK, "green": GREEN}
    summary = model.enrol(people, tmp_path / "some")
    assert (summary["added"], str(summary["warnings"]).count("--keep-all")) == (1, 2)
    assert model.enrol(people, tmp_path / "all", keep_all=True)["added"] == 3
    assert model.identify(tmp_path / "all", ear(3))["subject"] == "ann"
    assert "gallery image, of green" in model.identify({"green": GREEN}, ear(3))["reason"]


def test_a_stranger_is_nobody_and_a_gallery_past_the_calibration_has_no_answer(model):
    found = model.identify({"ann": ear(7)}, ear(3))
    assert (found["subject"], found["reason"]) == (None, None)
    found = model.identify({person: ear(person) for person in range(40)}, ear(3))
    assert found["subject"] is None and "A gallery of 40 images needs" in found["reason"]


def test_an_earlier_folder_gets_the_checks_that_need_no_summary(earlier):
    model = auricle.load(earlier)
    matches = [model.verify(image, image)["match"] for image in (ear(3), GREEN, BLACK, scene())]
    assert matches == [True, True, None, None]
    assert model.verify(ear(3), ear(3))["test_false_reject_rate"] is not None


def test_calibrating_it_makes_ones_own_images_usual_and_keeps_galleries(earlier, tmp_path, capsys):
    def blue(pixels):
        return pixels[..., ::-1].copy()

    auricle.load(earlier).enrol({"ann": blue(ear(3))}, tmp_path / "known")
    images = write_people(tmp_path / "mine", range(30, 50), change=blue)
    calibrate(earlier, images, tmp_path / "out", as_json=True)
    assert json.loads(capsys.readouterr().out)["subjects"] == 20
    model = auricle.load(tmp_path / "out")
    assert model.identify(tmp_path / "known", blue(ear(3)))["subject"] == "ann"
    assert "is unlike" in model.verify(GREEN, GREEN)["reason"]


def test_calibrating_refuses_the_people_whom_it_was_trained_on(project, tmp_path):
    model, out = project / "model", tmp_path / "out"
    assert not any(b"person" in file.read_bytes() for file in model.glob("*.*"))
    renamed = write_people(tmp_path / "renamed", [0, 30, 31], "x{}")
    with pytest.raises(AuricleError, match="trained on images of 'x0'"):
        calibrate_model(model, renamed, out, other_people=True)
    later = write_people(tmp_path / "later", [1, 30, 31], "Person_0{}", lambda pixels: pixels[1:])
    with pytest.raises(AuricleError, match="trained on 'Person_01'"):
        calibrate_model(model, later, out)
    with pytest.raises(AuricleError, match="lies inside"):
        calibrate_model(model, later, later / "out")
    assert not out.exists()
    assert calibrate_model(model, later, out, other_people=True)[0].calibration.images == 12


def test_whoever_can_read_the_card_can_read_the_whole_folder(project):
    files = [file for file in (project / "model").rglob("*") if file.is_file()]
    assert {file.stat().st_mode for file in files} == {(project / "model/card.json").stat().st_mode}
