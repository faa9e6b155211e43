"""The sums, from measurements whose answers are fixed."""

from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from auricle.config import parse_config
from auricle.errors import AuricleError
from auricle.estimate.bench import Bench
from auricle.estimate.networks import Inference, Trained
from auricle.estimate.steps import Steps
from auricle.estimate.summary import estimate_config
from auricle.estimate.text import as_text
from auricle.plan import make_plan


@pytest.fixture
def estimate(rig, monkeypatch, tmp_path):
    """A training takes a second an image, and nothing else takes any time beyond its start."""
    monkeypatch.chdir(tmp_path)

    def run(config, measured_on=None, gpu_bytes=None):
        def answer(_, function, arguments):
            if function.__name__ != "measure_training":
                return "done", (0.0, 0) if function.__name__ == "measure_scoring" else 0.0
            run.trainings.append(arguments)
            steps = Steps(0, 1, 0, measured_on or arguments[-1].step_size, 20e9)
            inference = Inference(0, 0, 512, (112, 112), 1e9, None, before_projection=768)
            return "done", Trained(steps, inference, gpu_bytes)

        monkeypatch.setattr(Bench, "_call", answer)
        monkeypatch.setattr(Bench, "_start", lambda _: replace(rig, free_bytes=run.free_bytes))
        return estimate_config(config, threads=1)

    run.trainings, run.free_bytes = [], 16e9
    return run


def config_of(dataset=None, **more):
    def study(recipes, seeds):
        grid = {"model": "vgg11", "recipe": recipes}
        return {"study": "identification", "datasets": ["ears"], "grid": grid, "seeds": seeds}

    given = {
        "version": 1,
        "name": "sums",
        "datasets": {"ears": dataset or {"layout": "ami"}},
        "recipes": {
            "short": {"epochs": 10},
            "long": {"epochs": 30, "strategy": "fine_tuning", "learning_rate": 0.1},
        },
        "experiments": {"one": study("short", [0]), "all": study(["short", "long"], [0, 1])},
    }
    return parse_config(given | more)


def training_seconds(total):
    return pytest.approx(3600 * total.hours_by_stage["identify"])


def test_shared_jobs_count_once_and_alike_trainings_are_measured_once(estimate):
    found = estimate(config_of())
    assert training_seconds(found.experiments["one"]) == 420 * 10 + 6
    assert training_seconds(found.experiments["all"]) == 2 * 420 * (10 + 30) + 4 * 6
    assert training_seconds(found.total) == 2 * 420 * (10 + 30) + 4 * 6
    assert found.total.jobs == found.experiments["all"].jobs + 1  # each has its own `rescore`
    assert len(estimate.trainings) == 1
    assert "absent, so at its published size" in as_text(found)
    assert "no figure for GPU memory, since" in as_text(found)
    assert not Path("results").exists()


def test_embeddings_from_before_the_projection_have_the_backbones_width(estimate):
    def disk_bytes(before_projection):
        parts = {"test": {"mod": [4, 0]}, "train": "rest"}
        study = {"study": "verification", "train": "ears:train", "test": ["ears:test"]}
        study |= {"protocols": ["subject"], "grid": {"model": "vgg11", "recipe": "refined"}}
        recipe = {"classes": "subject", "projection": 512}
        recipe["refine"] = {"before_projection": before_projection}
        more = {"recipes": {"refined": recipe}, "experiments": {"one": study}}
        return 1e9 * estimate(config_of({"layout": "ami", "parts": parts}, **more)).total.disk_gb

    assert disk_bytes(True) - disk_bytes(False) == pytest.approx(175 * 4 * (768 - 512))


def test_what_is_in_the_store_is_not_left_to_do(estimate):
    config = config_of(run="one")
    for job in make_plan(config).stage("clean", "identify"):
        job.path.mkdir(parents=True)
    total = estimate(config).total
    assert total.jobs_done == 3  # with the shard, which is deleted once it is joined
    assert 3600 * (total.hours - total.hours_left) == pytest.approx(4206 + 2)


def test_an_experiment_that_only_empties_is_left_out(estimate):
    assert list(estimate(config_of(only={"recipe": "long"})).experiments) == ["all"]


def test_a_dataset_that_is_here_is_counted_from_its_files(estimate, noise):
    for number in range(12):
        (folder := Path(f"data/ears/{number % 2}")).mkdir(parents=True, exist_ok=True)
        Image.fromarray(noise(200, 100)).save(folder / f"{number}.bmp")
    dataset = {"layout": "folders", "release": "opib", "max_per_subject": 5, "max_side": 100}
    found = estimate(config_of(dataset, run="one"))
    assert (found.datasets["ears"].images, found.datasets["ears"].source) == (10, "files")
    assert training_seconds(found.total) == 6 * 10 + 6
    assert 1e9 * (found.total.disk_gb - 1) == pytest.approx(10 * 100 * 50 * 3, rel=0.02)

    dataset["parts"] = {"none": {"between": [5, 9]}}
    study = {"study": "identification", "datasets": ["ears:none"]}
    study["grid"] = {"model": "vgg11", "recipe": "short"}
    with pytest.raises(AuricleError, match="Check `parts`"):
        estimate(config_of(dataset, experiments={"one": study}))


def test_a_dataset_of_unknown_size_is_named(estimate):
    found = estimate(config_of({"layout": "folders"}))
    assert found.datasets["ears"].images is None and found.total.jobs_not_counted >= 5
    assert "identify vgg11 (5 jobs): the size of ears is unknown" in as_text(found)


def test_scaling_and_a_batch_that_would_not_fit_are_reported(estimate):
    text = as_text(estimate(config_of(run="one"), measured_on=4))
    assert "identify vgg11 (1 job): from 4 images to 25" in text
    assert "one (does not fit)" in text and "about 20 GB, and 16 GB are free" in text


def test_a_large_training_set_lies_on_the_gpu_or_once_on_the_disk(estimate):
    datasets = {"uerc": {"layout": "uerc"}, "opib": {"layout": "folders", "release": "opib"}}
    study = {"study": "verification", "train": "uerc", "test": ["opib"], "seeds": [0, 1]}
    study["grid"] = {"model": "vit_t_p28_s14", "recipe": "short"}
    config = config_of(datasets=datasets, experiments={"one": study})
    small = estimate(config, gpu_bytes=3e9).total
    estimate.free_bytes = 80e9
    large = estimate(config, gpu_bytes=3e9).total
    canvases = 248_655 * 112 * 112 * 3 / 1e9
    assert (small.peak_gpu_gb, large.peak_gpu_gb) == (3, pytest.approx(3 + canvases))
    assert small.disk_gb - large.disk_gb == pytest.approx(canvases)


def test_a_tool_without_its_weights_is_named(estimate):
    study = {"study": "preparation", "datasets": ["ears"], "tools": ["owl"]}
    config = config_of(tools={"owl": {"kind": "zero_shot"}}, experiments={"one": study})
    reasons = {what: each.why for each in estimate(config).not_counted for what in each.what}
    assert reasons["detect owl"] == "the weights owlvit-base-patch32 are not in the store yet"
