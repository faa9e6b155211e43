"""The measurements run the real code. What they time is never compared with a clock."""

from dataclasses import replace

import pandas as pd
import pytest

from auricle.config.conditions import Align, OpenCv
from auricle.config.recipes import Optimization, Recipe
from auricle.config.tools import EarLocator, Student
from auricle.estimate import data, networks, tools
from auricle.estimate.steps import Course, Steps, course_of, time_steps
from auricle.plan.workload import Count, network_size

SMALL = "timm:test_resnet"
SHORT = Course(4, compiles=False, is_long=False)


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr("auricle.estimate.rig._ENOUGH_SECONDS", 0)


@pytest.fixture
def fit(tmp_path):
    """A training that takes 0.01 s an image, after a slow first epoch."""

    def train(settings, images):
        train.calls.append((settings.batch_size, settings.accumulate, images))
        seconds = [9.0] + [0.01 * images] * (settings.epochs - 1)
        pd.DataFrame({"seconds": seconds}).to_csv(tmp_path / "curve.csv")
        return tmp_path

    train.calls = []
    return train


def test_a_step_is_measured_whole_and_without_its_warm_up(rig, fit):
    settings = Optimization(batch_size=128, accumulate=2)
    course, size = course_of(rig, settings, 1000), network_size("vit_t_p28_s14", None)
    steps = time_steps(rig, fit, settings, course, size)
    assert set(fit.calls) == {(128, 2, 256)}
    assert (steps.measured_on, steps.per_image) == (256, pytest.approx(0.01))


@pytest.mark.parametrize("limit", [{"free_bytes": 1e12}, {"step_seconds": 1e6}])
def test_a_step_that_is_too_long_or_too_large_is_measured_on_fewer_images(rig, fit, limit):
    settings, size = Optimization(batch_size=128), network_size("vit_l_p16_s8", None)
    steps = time_steps(replace(rig, **limit), fit, settings, Course(128, False, False), size)
    assert 4 <= steps.measured_on < 32 and fit.calls == [(steps.measured_on, 1, steps.measured_on)]
    assert steps.per_image == pytest.approx(0.01) and steps.needed_bytes > 17e9


@pytest.mark.parametrize(("drop_last", "steps", "seen"), [(False, 3, 50), (True, 2, 40)])
def test_a_trainings_length_follows_the_loops_batches(drop_last, steps, seen):
    settings = Optimization(epochs=7, batch_size=10, accumulate=2, drop_last=drop_last)
    pace = Steps(fixed=100, per_image=1, setup=0.5, measured_on=20, needed_bytes=0)
    assert pace.seconds(settings, 50) == 0.5 + 7 * (100 * steps + seen)


@pytest.mark.parametrize(
    ("stage", "strategy"),
    [("learn", "fine_tuning"), ("learn", "frozen"), ("identify", "feature_extraction")],
)
def test_a_pretrained_network_is_measured_without_its_weights(rig, stage, strategy):
    recipe = networks.alike(Recipe(strategy=strategy, canvas=(32, 32), batch_size=4))
    steps, inference, gpu_bytes = networks.measure_training(rig, stage, SMALL, recipe, SHORT)
    assert (steps.fixed > 0) == (strategy != "frozen")
    assert (inference.canvas, inference.outputs, gpu_bytes) == ((32, 32), 96, None)
    assert not any(rig.scratch.iterdir())


def test_a_projected_network_has_two_widths(rig):
    recipe = networks.alike(Recipe(canvas=(32, 32), batch_size=4, projection=8))
    inference = networks.measure_training(rig, "learn", SMALL, recipe, SHORT).inference
    assert (inference.outputs, inference.before_projection) == (8, 96)


def test_a_probes_candidates_are_found(rig):
    probe = {"stages": 1, "grids": [1, 2], "penalties": 1}
    recipe = Recipe(strategy="probe", canvas=(64, 64), probe=probe)
    assert networks.measure_probe(rig, SMALL, recipe).widths == [96, 4 * 96]


@pytest.mark.parametrize(
    "tool",
    [
        Student(kind="student", fit_on="a", model=SMALL, canvas=(32, 32)),
        EarLocator(kind="ear_locator", teacher="b", fit_on="a", model=SMALL, canvas=(64, 64)),
    ],
)
def test_a_tool_runs_from_its_fit_on_random_weights(rig, tool):
    fitted = tools.measure_fit(rig, tool, SHORT)
    assert len(pd.read_csv(fitted.folder / "curve.csv")) == 3
    assert tools.measure_tool(rig, tool, fitted.folder, (40, 56)).per_image > 0


@pytest.mark.parametrize(
    ("step", "worker"),
    [
        (Align(step="align", mask="m"), "auricle.steps.align.turn_and_crop"),
        (OpenCv(step="opencv", mask="m", gate={"min_area": 0.3}), "cv2.inpaint"),
    ],
)
def test_a_step_has_work_to_do_on_the_stand_in(rig, monkeypatch, step, worker):
    calls = []
    monkeypatch.setattr(worker, lambda pixels, *_: calls.append(pixels) or pixels)
    tools.measure_step(rig, step, None, (40, 56))
    assert calls


def test_scoring_grows_with_the_pairs(rig, monkeypatch):
    scored = []
    monkeypatch.setattr(data, "_MOST_SCORED", 40)
    monkeypatch.setattr(type(rig), "seconds", lambda _, work: work() or 3 + scored[-1] ** 2)
    real = data.write_verification

    def noting(embeddings, *arguments, **options):
        scored.append(len(embeddings))
        real(embeddings, *arguments, **options)

    monkeypatch.setattr(data, "write_verification", noting)
    seconds, saved = data.measure_scoring(rig, Count(1000, 50), 8, "ear", 1)
    assert (scored, seconds) == ([20, 40], pytest.approx(3 + 1000**2)) and saved > 0
