import json
import re
from pathlib import Path

import pytest

from auricle.cli import init_config
from auricle.config.schema import load_config
from auricle.data.layouts.readers import read_layout
from auricle.data.splits import select_subjects
from auricle.plan import make_plan

CONFIG = Path("auricle.yaml")
SUBJECTS = ["007", "7", "NO", "null", 'a "b" #c', "耳: {x}", "1e3", "~"]


def names_of(subjects, count=4, side=""):
    return [f"{subject}/{side}{n}.png" for subject in subjects for n in range(count)]


def test_the_config_plans_both_studies_on_any_ids(command, images, ingest):
    folder = images(*names_of(SUBJECTS))
    assert command("init", folder).returncode == 0
    config = load_config(CONFIG)
    assert config.location("mine") == folder
    studies = {(cell.study, cell.protocol) for cell in make_plan(config).results}
    assert studies == {("identification", "stratified"), ("verification", "subject")}
    manifest = ingest(folder, "folders").manifest
    test, train = (
        set(select_subjects(manifest, config.datasets["mine"].selection(part))["subject"])
        for part in ("test", "train")
    )
    assert (len(test), len(train), test | train) == (4, 4, set(SUBJECTS))


def test_known_sides_add_the_ear_protocol(command, images):
    command("init", images(*names_of("abc", side="left/")))
    assert load_config(CONFIG).experiments["verification"].protocols == ["subject", "ear"]


def test_a_guessed_pattern_survives_the_file(command, images):
    folder = images(*(name.replace("/", "_") for name in names_of("abc")))
    assert json.loads(command("init", folder, "--json").stdout)["config"] == "auricle.yaml"
    dataset = load_config(CONFIG).datasets["mine"]
    found = read_layout(dataset.layout, dataset.path, dataset.pattern).images
    assert {row["subject"] for row in found} == set("abc")


def test_locate_does_what_the_comment_tells_to_do(command, images):
    command("init", folder := images(*names_of("abc")))
    text = re.sub(r"(?m)^# (?=tools:|conditions:|  )", "", CONFIG.read_text())
    text = text.replace("[raw", "[located").replace("hidden: {from: raw", "hidden: {from: located")
    CONFIG.write_text(text.replace("max_side: 512", "max_side: 2048"))
    edited = load_config(CONFIG)
    CONFIG.unlink()
    command("init", folder, "--locate")
    assert load_config(CONFIG) == edited
    assert {cell.condition for cell in make_plan(edited).results} == {"located", "hidden"}


def test_many_photos_are_located_by_a_detector_that_is_taught_on_training_subjects(command, images):
    command("init", images(*(f"{s}/{n}.png" for s in range(20) for n in range(20))), "--locate")
    config = load_config(CONFIG)
    assert config.tool(config.conditions["located"].box).fit_on == ["mine:train"]
    assert len(make_plan(config).stage("fit")) == 1


@pytest.mark.parametrize(
    ("names", "kept", "warning"),
    [
        (names_of("ab"), "identification", "Verification is left out"),
        (["a/1.png", "a/2.png", "b/1.png", "c/1.png"], "verification", "Identification is left"),
    ],
)
def test_a_study_that_the_data_cannot_bear_is_left_out(command, images, names, kept, warning):
    assert warning in command("init", images(*names)).stdout
    assert {cell.study for cell in make_plan(load_config(CONFIG)).results} == {kept}


def test_a_large_dataset_is_probed_on_some_subjects(command, images, monkeypatch):
    monkeypatch.setattr(init_config, "_MAX_PROBED", 13)
    command("init", images(*names_of("abcdefgh")))
    config = load_config(CONFIG)
    assert config.experiments["identification"].datasets == ["mine:probed"]
    assert config.datasets["mine"].parts["probed"].subjects == ["a", "c", "e"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (names_of("a"), "only one subject"),
        (names_of("abc", count=1), "only one image"),
        (names_of("ab", count=2), "too small for a study"),
    ],
)
def test_too_little_data_is_explained(command, images, names, message):
    done = command("init", images(*names))
    assert (done.returncode, CONFIG.exists()) == (2, False)
    assert message in done.stderr


def test_nothing_is_overwritten(command, images):
    CONFIG.write_text("mine")
    done = command("init", images(*names_of("abc")))
    assert (done.returncode, CONFIG.read_text()) == (2, "mine")
    assert "auricle.yaml exists" in done.stderr


@pytest.mark.parametrize(
    ("inside", "data", "status"),
    [(".", ".", 2), ("img/a", "../..", 2), ("img", "../list.csv", 2), (".", "list.csv", 0)],
)
def test_nothing_is_written_among_the_images(command, images, monkeypatch, inside, data, status):
    folder = images(*(names := [f"img/{name}" for name in names_of("abc")]))
    (folder / "list.csv").write_text("path,subject\n" + "".join(f"{n},{n[4]}\n" for n in names))
    monkeypatch.chdir(folder / inside)
    assert (command("init", data).returncode, CONFIG.exists()) == (status, status == 0)


def test_enough_subjects_get_a_part_to_calibrate_on(command, images):
    command("init", images(*names_of("abcdefghijklmnop", count=2)))
    config = load_config(CONFIG)
    assert config.datasets["mine"].parts["validation"].subjects == list("dhlp")
    assert config.experiments["verification"].validation == "mine:validation"


@pytest.mark.parametrize(("subjects", "offered"), [(20, False), (60, True)])
def test_a_training_is_ready_to_switch_on_once_the_data_can_bear_it(
    command, images, subjects, offered
):
    folder = images(*(f"p{subject}/{n}.bmp" for subject in range(subjects) for n in range(7)))
    assert command("init", folder).returncode == 0
    config = load_config(Path("auricle.yaml"))
    assert ("training" in config.experiments) == offered
    for run, strategies in [(config.run, {"frozen"}), (["training"], {"fine_tuning"})][
        : 1 + offered
    ]:
        jobs = make_plan(load_config(Path("auricle.yaml"), run=run)).stage("learn")
        assert {job.settings["recipe"].strategy for job in jobs} == strategies
