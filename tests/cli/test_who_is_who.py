"""From a tree to the subjects and images that the config of `init` trains and tests on."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from auricle.config.schema import load_config
from auricle.data.ingest import table_of_files
from auricle.data.layouts.readers import read_layout
from auricle.data.splits import select_subjects, split_images
from auricle.plan import make_plan
from auricle.plan.sources import index

PEOPLE = ["ann", "bob", "cy", "di"]


class Study:
    def __init__(self, done):
        assert done.returncode == 0, done.stderr
        self.warnings = " ".join(json.loads(done.stdout)["warnings"])
        self.config = load_config(Path("auricle.yaml"))
        assert make_plan(self.config).results
        job = index(self.config, "mine")
        layout, rules = job.settings["layout"], job.settings.get("subject_rules", {})
        listing = read_layout(layout, job.location, job.settings["pattern"], **rules)
        self.files = table_of_files(listing, job.location, layout)

    def rows(self, part):
        return select_subjects(self.files, self.config.datasets["mine"].selection(part))

    def subjects(self, part=None):
        return sorted(self.rows(part)["subject"].unique())

    def identified(self):
        """The paths of identification's test images."""
        experiment = self.config.experiments["identification"]
        rows = self.rows(experiment.datasets[0].partition(":")[2] or None)
        roles = split_images(rows, experiment.split, 0)
        return set(roles.loc[roles["role"] == "test", "id"])


@pytest.fixture
def init(command):
    def run(folder, *options):
        Path("auricle.yaml").unlink(missing_ok=True)
        return Study(command("init", folder, "--json", *options))

    return run


def tree(form, kinds, people=PEOPLE, count=2):
    return [form.format(who=p, kind=k, n=n) for p in people for k in kinds for n in range(count)]


@pytest.mark.parametrize("form", ["{who}_{kind}/{n}.png", "{kind}-{who}_{n}.png"])
def test_a_persons_two_ears_are_one_subject_unless_told(init, images, form):
    study = init(folder := images(*tree(form, ["left", "right"])))
    assert (study.subjects("test"), study.subjects("train")) == (["ann", "cy"], ["bob", "di"])
    assert all(side in path for path, side in study.files[["path", "side"]].to_numpy())
    assert "--no-side-in-subject" in study.warnings
    study = init(folder, "--no-side-in-subject")
    assert study.config.datasets["mine"].side_in_subject is False
    assert len(study.subjects()) == 8 and "add --side-in-subject" in study.warnings
    assert all("ann" in name or "cy" in name for name in study.subjects("test"))


def test_a_manifests_ears_are_joined_too(init, images):
    folder = images(*(names := tree("{who}{kind}/{n}.png", "LR", ["01", "02", "03"])))
    rows = [f"{name},{name[:3]}" for name in names]
    (folder / "manifest.csv").write_text("\n".join(["path,subject", *rows]))
    assert init(folder).subjects() == ["01", "02", "03"]


def test_a_config_without_the_rule_keeps_each_folder_a_subject_and_is_warned(images, ingest):
    raw = ingest(images(*tree("{who}_{kind}/{n}.png", ["left", "right"])), "folders")
    assert raw.manifest["subject"].nunique() == 8
    assert "`side_in_subject: true`" in (raw.folder / "summary.json").read_text()


def test_spellings_stay_apart_on_one_side_of_the_split_or_are_merged(init, images):
    folder = images(*tree("{who}/{n}.png", [""], ["007", "7", "Bob", "bob", "cy", "di_L", "di_R"]))
    study = init(folder)
    assert study.subjects("test") == ["007", "7", "cy"] and "--merge-spellings" in study.warnings
    study = init(folder, "--merge-spellings")
    assert study.subjects() == ["007", "Bob", "cy", "di_L", "di_R"]
    assert "'007', '7' are read as one person" in study.warnings


@pytest.mark.parametrize(
    ("form", "kinds"),
    [
        ("{kind}/{who}/{n}.png", ["train", "val", "test"]),
        ("{kind}/{who}/{n}.png", ["Training", "Validation"]),
        ("top/{kind}/{who}/L/{n}.png", ["gallery", "probe"]),
        ("{who}/{kind}/{n}.png", ["train_set", "test_set"]),
        ("{kind}/{who}_{n}.png", ["train", "test"]),
        ("{kind}/{who}_left/{n}.png", ["train", "test"]),
    ],
)
def test_identification_tests_the_images_that_the_data_holds_out(init, images, form, kinds):
    study = init(folder := images(*(names := tree(form, kinds))))
    assert [name.removesuffix("_left") for name in study.subjects()] == PEOPLE
    assert study.identified() == {name for name in names if f"{kinds[-1]}/" in name}
    assert "--random-split" in study.warnings
    assert init(folder, "--random-split").config.experiments["identification"].split.column is None


def test_a_manifests_split_may_have_any_name(init, images):
    folder = images(*(names := tree("{who}/{kind}{n}.png", ["Testing", "Training"])))
    rows = [f"{name},{Path(name).parent},{Path(name).stem[:-1]}" for name in names]
    (folder / "manifest.csv").write_text("\n".join(["path,subject,Sub set", *rows]))
    assert init(folder).identified() == {name for name in names if "Testing" in name}


def test_verification_tests_the_people_that_the_data_holds_out(init, images):
    parts = {"train": ["a", "d", "e"], "val": ["f", "g"], "test": ["b", "c"]}
    names = [n for kind in parts for n in tree("{kind}/{who}/{n}.png", [kind], parts[kind], 4)]
    study = init(images(*names))
    assert [study.subjects(part) for part in ("train", "validation", "test")] == [*parts.values()]


def test_a_split_with_known_people_and_strangers_serves_both_studies(init, images):
    known = tree("{kind}/{who}/{n}.png", ["train", "test"], "abc")
    study = init(images(*known, *tree("test/{who}/{n}.png", [""], ["A", "x", "y"])))
    assert study.identified() == {name for name in known if name.startswith("test")}
    assert (study.subjects("test"), study.subjects("train")) == (["x", "y"], ["A", "a", "b", "c"])


def test_sittings_above_the_subjects_are_not_people(init, images):
    study = init(images(*tree("{kind}/{who}/{n}.png", ["Session 1", "Session 2"])))
    assert study.subjects() == PEOPLE and "--layout folders" in study.warnings


@pytest.mark.parametrize("form", ["{kind}/{who}_{n}.png", "{kind}/{who}/{n}.png"])
def test_the_remedy_for_a_doubtful_reading_gives_the_other(command, init, images, form):
    folder = images(*tree(form, ["lab", "home"]))
    done = command("check", folder, "--json")
    (doubt,) = [done.stderr] if done.returncode else json.loads(done.stdout)["warnings"]
    options = re.search(r"add (--\S+) '?([^' ]*[^'. ])", doubt).groups()
    assert init(folder, *options).subjects() == PEOPLE


@pytest.mark.parametrize(
    ("cell", "warning"), [("", "no column marks the images"), ("{}", "neither train, val nor test")]
)
def test_a_split_that_cannot_be_used_is_not_dropped_in_silence(init, images, cell, warning):
    folder = images(*(names := tree("{kind}/{who}/{n}.png", ["train", "test", "spare"])))
    rows = [f"{name},{name.split('/')[1]},{cell.format(name.split('/')[0])}" for name in names]
    (folder / "manifest.csv").write_text("\n".join(["path,subject,set", *rows]))
    assert warning in init(folder).warnings


def sittings_of(study, seed):
    experiment = study.config.experiments["identification"]
    roles = split_images(study.files, experiment.split, seed).merge(study.files)
    return roles.groupby(["subject", experiment.split.column])["role"].nunique()


@pytest.mark.parametrize("column", ["sitting", "Session ID", "capture_date", "Visit"])
def test_no_sitting_of_a_manifest_lies_on_both_sides(init, images, column):
    folder = images(*(names := tree("{who}/{kind}-{n}.png", "abc")))
    rows = [f"{name},{Path(name).parent},{Path(name).stem[0]}" for name in names]
    (folder / "manifest.csv").write_text("\n".join([f"path,subject,{column}", *rows]))
    study = init(folder)
    assert all(sittings_of(study, seed).eq(1).all() for seed in range(3))
    assert study.config.experiments["verification"].pairs["across_sittings"].take == "different"
    assert init(folder, "--random-split").config.experiments["identification"].split.column is None


@pytest.mark.parametrize(
    ("form", "kinds"),
    [
        ("{kind}/{who}/{n}.png", ["Session 1", "Session 2"]),
        ("{who}/{kind}/{n}.png", ["day1", "day2"]),
        ("{who}/{kind}/{n}.png", ["2024-03-01", "2024-09-12"]),
    ],
)
def test_nor_does_a_sitting_that_folders_name(init, images, form, kinds):
    study = init(images(*tree(form, kinds)))
    assert study.subjects() == PEOPLE and sittings_of(study, 0).eq(1).all()


def test_an_image_without_its_sitting_is_refused(command, images):
    folder = images(*(names := tree("{who}/{kind}-{n}.png", "ab")))
    rows = [f"{name},{Path(name).parent},{Path(name).stem[0]}" for name in names]
    (folder / "manifest.csv").write_text("\n".join(["path,subject,sitting", *rows])[:-1])
    done = command("init", folder)
    assert done.returncode == 2 and "di/b-1.png has no 'sitting'" in done.stderr


@pytest.mark.parametrize(("options", "impostors"), [([], 96), (["--no-side-in-subject"], 112)])
def test_score_reads_a_persons_two_ears_as_check_does(command, options, impostors):
    subjects = tree("{who}_{kind}", ["left", "right"])
    Path("labels.csv").write_text("\n".join(["subject", *subjects]))
    np.save("e.npy", np.random.default_rng(0).normal(size=(16, 5)))
    done = command("score", "e.npy", "labels.csv", "--json", *options)
    assert json.loads(done.stdout)["impostor_pairs"] == impostors
