"""examples/second_week on a few synthetic ears, and what else builds on an exported model."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from safetensors.torch import load_file

import auricle
from auricle.config.yaml_files import read_yaml
from auricle.files import read_json, write_json
from auricle.recognizer.export import export_model

MODEL = "timm:test_resnet"


def example(root, name):
    settings = read_yaml(root / "examples/second_week" / name)
    settings = json.loads(json.dumps(settings).replace("timm:resnet18.a1_in1k", MODEL))
    for dataset in settings["datasets"].values():
        dataset["synthetic"] |= {"subjects": 12, "pictures": 4, "size": [32, 48]}
    return settings


def run(quick_run, folder, settings, status=0, target="tables"):
    (folder / "auricle.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    done = quick_run(folder, target)
    assert done.status == status, done.said[-3000:]
    done.said += "".join(log.read_text() for log in folder.glob("results/logs/*/*.log"))
    return done


@pytest.fixture(scope="module")
def first_week(root, quick_run, small_weights, tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("weeks"), example(root, "first_week.yaml")
    settings["weights"] = {MODEL: str(small_weights / "weights.safetensors")}
    run(quick_run, folder, settings)
    export_model(folder / "results/first_week", f"{MODEL}/small", folder / "last_week")
    export_model(folder / "results/first_week", "both", folder / "ensemble")
    return folder


@pytest.fixture
def project(first_week, tmp_path):
    return shutil.copytree(first_week, tmp_path / "project")


@pytest.fixture
def settings(root):
    """The example with one training, on the first dataset."""
    given = example(root, "auricle.yaml")
    given["recipes"] = {"r": {"start_from": "last_week", "classes": "subject", "epochs": 1}}
    pairs = {"train": "spring:train", "grid": {"model": MODEL, "recipe": "r"}, "compare": []}
    given["experiments"]["second"] |= pairs
    return given


def test_the_example(root, quick_run, project):
    done = run(quick_run, project, example(root, "auricle.yaml"), target="all")
    assert len(done.trained) == 4
    results = project / "results/second_week"
    found = auricle.results(results)
    rows = found.metrics.query("metric == 'auc'")
    assert set(rows["train_dataset"]) == {"spring:train+autumn"}
    assert sorted(rows["model_options.output_stride"]) == [16, 16, 32, 32]
    assert "Training on 84 images of 21 classes" in done.said  # 9 and 12 people

    export_model(results, "taught/model_options.output_stride=16", project / "student")
    assert read_json(project / "student/networks/0/model.json")["model_options"] == {
        "output_stride": 16
    }
    # Its own people, and those of the model that it started from and of its teacher.
    assert len(read_json(project / "student/trained_people.json")["trainings"]) == 3
    image = np.random.default_rng(0).integers(0, 256, (48, 32, 3), np.uint8)
    assert auricle.load(project / "student").embed([image]).shape == (1, 128)


def test_a_rate_near_zero_gives_the_exports_weights_back(quick_run, project, settings):
    settings["recipes"]["r"]["learning_rate"] = 1e-12
    run(quick_run, project, settings)
    export_model(project / "results/second_week", "second", project / "again")
    before, after = (
        load_file(project / f"{name}/networks/0/model.safetensors")
        for name in ("last_week", "again")
    )
    assert before.keys() == after.keys()
    assert "neck.0.weight" in before
    for name in (name for name in before if name.endswith(("weight", "bias"))):
        torch.testing.assert_close(after[name], before[name])


def test_a_frozen_start_gives_the_exports_figures(quick_run, project, settings):
    settings["recipes"]["r"]["strategy"] = "frozen"
    run(quick_run, project, settings)
    metrics = auricle.results(project / "results/second_week").metrics.set_index("metric")["value"]
    assert metrics["auc"] == read_json(project / "last_week/card.json")["about"]["metrics"]["auc"]


@pytest.mark.parametrize("setting", ["start_from", "teacher"])
@pytest.mark.parametrize("size", [[32, 48], [40, 60]], ids=["same images", "other images"])
def test_testing_on_an_exports_people_stops_the_run(quick_run, project, settings, setting, size):
    settings["recipes"]["r"] = {setting: "last_week", "classes": "subject", "epochs": 1}
    settings["datasets"]["spring"]["synthetic"]["size"] = size
    settings["experiments"]["second"] |= {"train": "autumn", "test": "spring:train"}
    done = run(quick_run, project, settings, status=2)
    assert not done.trained
    assert "the exported model last_week was trained on" in done.said


def test_an_earlier_releases_export_needs_the_users_word(quick_run, project, settings):
    card = read_json(project / "last_week/card.json")
    write_json(project / "last_week/card.json", card | {"lists_trained_people": False})
    (project / "last_week/trained_people.json").unlink()
    assert "other_people: true" in run(quick_run, project, settings, status=2).said
    settings["recipes"]["r"]["other_people"] = True
    run(quick_run, project, settings)
    export_model(project / "results/second_week", "second", project / "later")
    assert not read_json(project / "later/trained_people.json")["is_whole"]


def test_an_export_counts_by_its_content(quick_run, project, settings):
    assert len(run(quick_run, project, settings).trained) == 1
    (project / "last_week").rename(project / "moved")
    settings["recipes"]["r"]["start_from"] = "moved"
    assert not run(quick_run, project, settings).trained
    shutil.rmtree(project / "moved")
    export_model(project / "results/first_week", f"{MODEL}/large", project / "moved")
    assert len(run(quick_run, project, settings).trained) == 1


def test_a_classifier_may_start_from_a_model_that_saw_none_of_its_test_images(
    quick_run, project, settings
):
    grid = settings["experiments"]["second"]["grid"]
    closed = {"study": "identification", "grid": grid, "gradcam": MODEL}
    settings["experiments"] = {"closed": closed | {"datasets": "spring"}}
    assert "of the images to test on" in run(quick_run, project, settings, status=2).said
    settings["experiments"] = {"closed": closed | {"datasets": "autumn"}}
    run(quick_run, project, settings)
    assert "rank1" in set(pd.read_csv(project / "results/second_week/metrics.csv")["metric"])
