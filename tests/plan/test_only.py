import pytest

from auricle.config import parse_config
from auricle.errors import AuricleError
from auricle.plan import make_plan


@pytest.fixture
def plan_of(settings_of):
    def plan(name, run=None, trial=False, **only):
        given = {"run": run, "only": only, "trial": trial}
        return make_plan(parse_config(settings_of(name) | given))

    return plan


def reusable(plan):
    """All but the jobs that take all results at once."""
    return plan.jobs.keys() - {job.path for job in [*plan.stage("rescore"), plan.cost]}


def test_one_cell_needs_only_its_own_data_and_no_weights(plan_of):
    plan = plan_of("paper", "ensembles", model="vgg11", recipe="scratch", condition="raw", seed="0")
    stages = [job.stage for job in plan.jobs.values()]
    assert " ".join(stages) == "index decode clean split identify rank near_duplicates rescore cost"
    assert reusable(plan) < plan_of("paper").jobs.keys()


@pytest.mark.parametrize(
    "only",
    [
        {"model": ["vit_t_p28_s28", "vgg11"]},
        {"recipe": "refined"},
        {"condition": ["cropped", "gated"]},
        {"dataset": "synthetic:test"},
        {"seed": 0, "condition": "aligned", "recipe": "cosface"},
    ],
)
def test_a_selection_has_the_matching_cells_and_a_wider_one_reuses_their_jobs(plan_of, only):
    def fits(cell):
        values = vars(cell) | {
            key: [getattr(member, key) for member in cell.members] for key in ("model", "recipe")
        }
        return all(set(listed(values[key])) <= set(listed(only[key])) for key in only)

    def listed(value):
        return value if isinstance(value, list) else [value]

    whole, narrow = plan_of("wide"), plan_of("wide", **only)
    assert [cell.job.id for cell in narrow.results] == [c.job.id for c in whole.results if fits(c)]
    assert narrow.results
    assert reusable(narrow) < whole.jobs.keys()


def test_an_ensemble_is_made_if_all_its_members_are_selected_or_it_is_named(plan_of):
    def models(*selected):
        plan = plan_of("paper", "ensembles", model=list(selected))
        return {cell.model for cell in plan.results}

    assert models("vgg13", "vgg16") == {"vgg13", "vgg16", "VGG-13-16"}
    assert models("vgg13", "vgg19") == {"vgg13", "vgg19"}
    assert models("VGG-13-16") == {"VGG-13-16"}


def test_a_figure_is_made_if_its_members_are_selected(plan_of):
    def figures(**only):
        return sorted(job.stage for job in plan_of("paper", "ensembles", **only).extras)

    assert figures(recipe="scratch", condition="raw") == ["gradcam", "timing"]
    assert figures(model="vgg16") == ["gradcam", "gradcam"]
    assert figures(model="vgg16", seed=1) == []


def test_restored_images_keep_what_they_are_measured_by(plan_of):
    plan = plan_of("earvn", "occlusion", condition="smeared", dataset="earvn:test")
    assert {trial.result.condition for trial in plan.occlusion_results} == {
        "clean",
        "occluded",
        "smeared",
    }
    assert {trial.result.dataset for trial in plan.occlusion_results} == {"earvn:test"}
    assert not plan.stage("fit_inpainter")


def test_a_trial_takes_the_first_selected_seed(plan_of):
    plan = plan_of("paper", "ensembles", trial=True, seed=[1, 2])
    assert {cell.seed for cell in plan.results} == {1}
    assert make_plan(plan.config).jobs.keys() == plan.jobs.keys()


@pytest.mark.parametrize(
    ("only", "message"),
    [
        ({"model": ["vgg11", "vg13"]}, "Did you mean 'vgg13'"),
        ({"modle": "vgg11"}, "Did you mean 'model'"),
        ({"seed": [0, 9]}, "unknown seed '9'"),
        ({"dataset": "uerc:test"}, "unknown dataset"),
        ({"model": []}, "only.model"),
        ({"model": "vgg11", "recipe": "cosface"}, "fits no cell of ensembles"),
    ],
)
def test_a_selection_that_fits_nothing_is_a_mistake(plan_of, only, message):
    with pytest.raises(AuricleError, match=message):
        plan_of("paper", **only)
