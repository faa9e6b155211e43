"""No table names a setting that did nothing."""

import pytest
import yaml

from auricle.config import parse_config
from auricle.config.applicability import NEEDS, flat_settings
from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.runtime import preflight

CONFIG = """
version: 1
name: idle
datasets: {ears: {layout: synthetic, parts: {test: {mod: [3, 0]}, val: {mod: [3, 1]}, train: rest}}}
recipes: {%s}
experiments:
  e: {%s, grid: {model: "timm:resnet18.a1_in1k", %s}}
"""
PAIRS = "study: verification, train: ears:train, validation: ears:val, test: ears:test"
NAMING = "study: identification, datasets: ears"


def plan(recipes, grid="recipe: a", study=PAIRS, **options):
    return make_plan(parse_config(yaml.safe_load(CONFIG % (recipes, study, grid))), **options)


def test_every_setting_says_when_it_applies():
    assert {key for key in NEEDS if "." not in key} == Recipe.model_fields.keys() - {
        "per_dataset",
        "per_model",
    }
    assert {key for key in NEEDS if "." in key} <= dict(flat_settings(Recipe())).keys()


@pytest.mark.parametrize(
    ("recipe", "sweep", "study", "need"),
    [
        ("", "arcface.margin: [0.1, 0.5]", PAIRS, "`loss: arcface`"),
        ("", "loss: [cosface, arcface], cosface.margin: [0.1, 0.2]", PAIRS, "`loss: cosface`"),
        ("", "cosface.margin: [0.1, 0.5]", NAMING, "a study of verification"),
        ("", "projection: [8, 16]", NAMING, "a study of verification"),
        ("optimizer: adamw", "momentum: [0.5, 0.9]", PAIRS, "`optimizer: sgd`"),
        ("schedule: cosine", "step_epochs: [1, 2]", PAIRS, "`schedule: step`"),
        ("epochs: 5", "step_divisor: [2, 10]", PAIRS, "`step_epochs` below `epochs`"),
        ("strategy: frozen", "learning_rate: [0.1, 0.2]", PAIRS, "a `strategy` that trains"),
        ("strategy: probe", "augmentation.hue: [0, 0.1]", NAMING, "`augmented_copies`"),
        ("", "probe.stages: [1, 2]", NAMING, "`strategy: probe`"),
        ("", "augmentation.flip_chance: [0, 0.5]", PAIRS, "`classes: subject`"),
        ("strategy: feature_extraction", "layer_decay: [1, 0.5]", NAMING, "`strategy: scratch`"),
        ("per_dataset: {ears: {optimizer: adamw}}", "momentum: [0, 0.9]", PAIRS, "sgd"),
        ("optimizer: adamw", "momentum: 0.5", f"{PAIRS}, baseline: {{momentum: 0.5}}", "sgd"),
    ],
)
def test_a_sweep_that_does_nothing_is_refused_but_its_results_open(recipe, sweep, study, need):
    given = f"a: {{{recipe}}}", f"recipe: a, {sweep}", study
    with pytest.raises(AuricleError, match=f"is swept, but does nothing.*{need}"):
        plan(*given)
    assert plan(*given, to_run=False).results


@pytest.mark.parametrize(
    ("recipes", "grid", "message"),
    [
        ("a: {epochs: 5}", "recipe: a, step_epochs: [2, 10, 20]", "`step_epochs` makes no diff"),
        ("a: {}", "recipe: a, validate_every: [1, 2]", "`validate_every` makes no difference"),
        (
            "a: {optimizer: adamw}, b: {optimizer: adamw, momentum: 0}",
            "recipe: [a, b]",
            "'a' and 'b' would train the same.*`momentum`.*`optimizer: sgd`",
        ),
        (
            "a: {}",
            "recipe: a, refine: [null, {}], refine.mirror: false",
            "would undo `refine: null`",
        ),
        ("a: {arcface: {margin: 0.3}}", "recipe: a", "sets up only `arcface`.*`loss: arcface`"),
        ("a: {}", "recipe: a, adaface.h: 0.5", "sets up only `adaface`"),
        ("a: {loss: arcface, cosface: {scale: 24}}", "recipe: a", "move the settings to `arcface`"),
    ],
)
def test_rows_that_only_seem_to_differ_are_refused(recipes, grid, message):
    with pytest.raises(AuricleError, match=message):
        plan(recipes, grid)


@pytest.mark.parametrize(
    ("recipes", "grid"),
    [
        ("a: &a {cosface: {scale: 24}}, b: {<<: *a, loss: arcface}", "recipe: [a, b]"),
        ("a: {cosface: {scale: 24}}", "recipe: a, loss: [cosface, arcface]"),
        ("a: {cosface: {scale: 24}, arcface: {scale: 24}}", "recipe: a"),
        ("a: {strategy: frozen, epochs: 3, arcface: {scale: 24}}", "recipe: a"),
        ("a: {epochs: 5}", "recipe: a, step_epochs: [2, 10]"),
    ],
)
def test_an_inherited_value_is_no_mistake(recipes, grid):
    assert plan(recipes, grid).results


def test_an_idle_value_is_left_out_of_tables_and_names():
    made = plan("a: {optimizer: adamw}, b: {}", "recipe: [a, b], momentum: 0.5, probe.stages: 1")
    assert {cell.recipe: dict(cell.settings) for cell in made.results} == {
        "a": {},
        "b": {"momentum": "0.5"},
    }
    assert made.swept == ["momentum"]
    assert ["momentum" in job.name for job in made.stage("learn")] == [False, True]


def test_only_a_moving_average_has_a_new_revision():
    made = plan("a: {}", "recipe: a, average_weights: [null, 0.9]")
    assert [job.revision for job in made.stage("learn")] == [0, 1]


def test_a_sweep_of_16_bits_needs_a_processor_that_has_them(monkeypatch):
    config = plan("a: {}", "recipe: a, mixed_precision: [false, true]").config
    monkeypatch.setattr(preflight, "has_fast_bfloat16", lambda: False)
    with pytest.raises(AuricleError, match=r"`mixed_precision` is swept.*no bfloat16"):
        preflight.require_swept_formats(config)
