import pytest
import yaml

from auricle.config import load_config, parse_config
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.plan.jobs import lineage

CONFIG = """
version: 1
name: sweep
datasets: {ears: {layout: synthetic, parts: {test: {mod: [3, 0]}, val: {mod: [3, 1]}, train: rest}}}
recipes: {plain: {classes: subject, per_dataset: {ears: {learning_rate: 0.5}}}}
experiments:
  pairs:
    {study: verification, train: ears:train, validation: ears:val, test: ears:test, seeds: [0, 1],
     protocols: subject, grid: {model: vgg11, recipe: plain, %s}, %s}
"""


@pytest.fixture
def plan(tmp_path):
    def make(grid="", experiment="", **top):
        (tmp_path / "auricle.yaml").write_text(CONFIG % (grid, experiment))
        return make_plan(load_config(tmp_path / "auricle.yaml", **top))

    return make


@pytest.mark.parametrize("margins", ["cosface.margin: [0.1, 0.2]", "cosface: {margin: [0.1, 0.2]}"])
def test_every_combination_trains_and_beats_the_recipes_own_values(plan, margins):
    made = plan(f"learning_rate: [1e-4, 4e-4], canvas: [32, 48], {margins}")
    recipes = [job.settings["recipe"] for job in made.stage("learn")]
    found = {(each.learning_rate, each.cosface.margin, each.canvas) for each in recipes}
    assert found == {(rate, margin, (32, 48)) for rate in (1e-4, 4e-4) for margin in (0.1, 0.2)}
    assert len({str(cell.key) for cell in made.results}) == len(recipes) == 8
    again = make_plan(parse_config(made.config.model_dump(mode="json", by_alias=True)))
    assert again.jobs.keys() == made.jobs.keys()


def test_a_point_of_a_sweep_has_the_key_of_the_same_recipe_by_name(plan):
    assert {job.key for job in plan().stage("learn")} < {
        job.key for job in plan("epochs: [500, 2]").stage("learn")
    }


def test_a_trial_shortens_a_sweep_too(plan):
    assert {
        j.settings["recipe"].epochs for j in plan("epochs: [5, 9]", trial=True).stage("learn")
    } == {1}


def test_no_test_image_reaches_a_choice(plan):
    made = plan("epochs: [1, 2, 3], validate_every: 1", "choose: eer")
    assert (len(made.results), len(made.validations)) == (2, 6)
    parts = {job.name for job in lineage(made.stage("choose")) if job.stage == "members"}
    assert parts == {"ears:train", "ears:val"}


def test_a_selection_that_leaves_a_candidate_out_chooses_nothing(plan):
    made = plan("epochs: [1, 2]", "choose: auc", only={"seed": 1})
    assert (made.results, len(made.validations), made.stage("choose")) == ([], 2, [])


@pytest.mark.parametrize(
    ("grid", "experiment", "message"),
    [
        ("learning_rte: [1]", "", "Did you mean 'learning_rate'"),
        ("cosface.margn: [1]", "", "Did you mean 'margin'"),
        ("learning_rate: [1, -1]", "", "learning_rate=-1"),
        ("learning_rate: [1e-3, 0.001]", "", "lists a value twice"),
        ("epochs: []", "", "at least 1"),
        ("loss: [arcfase]", "", "Did you mean 'arcface'"),
        ("keep_best: true", "", "does nothing without `validate_every`"),
        ("validate_every: 1, validation_metric: rank1", "", "unknown validation_metric"),
        ("epochs: [1, 2]", "choose: rank1", "unknown metric 'rank1'"),
        ("epochs: [1, 2]", "choose: {for_each: epoch}", "Did you mean 'epochs'"),
        ("epochs: [1, 2]", "choose: auc, baseline: {epochs: 1}", "Add it to `choose.for_each`"),
        ("epochs: [1, 2]", "baseline: {epochs: 3}", "unknown epochs '3'"),
    ],
)
def test_a_mistake_is_named(plan, grid, experiment, message):
    with pytest.raises(AuricleError, match=message):
        plan(grid, experiment)


@pytest.mark.parametrize(("grid", "experiment"), [("validate_every: 1", ""), ("", "choose: auc")])
def test_validating_needs_a_validation_set(grid, experiment):
    text = (CONFIG % (grid, experiment)).replace("validation: ears:val,", "")
    with pytest.raises(AuricleError, match="`validation` set"):
        make_plan(parse_config(yaml.safe_load(text)))
