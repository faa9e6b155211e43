"""What a change reruns is what its plan has and the old plan lacks."""

import subprocess
import sys
from collections import Counter

import pytest

from auricle.config import parse_config
from auricle.config.applicability import Use
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.plan.stages import STAGES
from auricle.report.papers.published import (
    OVERLAP_RECIPE,
    departures,
    ensembles_recipe,
    overlap_recipe,
)


@pytest.fixture
def demo(settings_of):
    return settings_of("wide")


@pytest.fixture
def new_jobs(settings_of):
    before = make_plan(parse_config(settings_of("wide"))).jobs

    def count(settings):
        after = make_plan(parse_config(settings)).jobs
        new = (job.stage for path, job in after.items() if path not in before)
        return Counter(stage for stage in new if stage != "rescore")  # which follows any score

    return count


def test_names_places_and_devices_stay_out_of_keys(demo, new_jobs):
    demo |= {"name": "other", "data_dir": "elsewhere", "device": "cpu", "checkpoint_minutes": 1}
    demo["experiments"]["renamed"] = demo["experiments"].pop("vgg")
    demo["recipes"]["again"] = demo["recipes"].pop("scratch")
    demo["experiments"]["renamed"]["grid"]["recipe"] = "again"
    demo["tools"]["outlines"] = demo["tools"].pop("ears")
    demo["tools"]["yolo"]["ears"] = demo["tools"]["masker"]["ears"] = "outlines"
    demo["conditions"]["occluded"]["mask"] = "outlines"
    for name in ("cropped", "aligned"):
        demo["conditions"][name]["mask"] = "outlines"
    assert not new_jobs(demo)


def test_spelling_out_a_default_changes_nothing(demo, new_jobs):
    demo["recipes"]["scratch"]["batch_size"] = 25
    assert not new_jobs(demo)


def test_a_new_seed_trains_only_that_seed(demo, new_jobs):
    demo["experiments"]["vgg"]["seeds"] = [0, 7]
    assert new_jobs(demo) == {"split": 1, "identify": 1, "rank": 1, "cost": 1}


def test_more_shards_make_the_same_sets(demo, new_jobs):
    demo["datasets"]["synthetic"]["shards"] = 3
    assert set(new_jobs(demo)) == {
        "decode",
        "adopt_annotations",
        "annotate",
        "transform",
        "detect",
        "segment",
        "mask",
        "inpaint",
    }


def test_a_new_side_tool_leaves_identification_and_masks_alone(demo, new_jobs):
    demo["tools"]["sides"]["canvas"] = [84, 126]
    jobs = new_jobs(demo)
    assert (jobs["fit"], jobs["annotate"], jobs["identify"], jobs["transform"]) == (1, 1, 0, 0)
    assert jobs["learn"] == 3


def test_a_steps_setting_leaves_the_masks_alone(demo, new_jobs):
    demo["conditions"]["cropped"]["margin"] = 0.01
    assert set(new_jobs(demo)) == {"transform", "join", "identify", "rank", "gradcam", "cost"}


def test_a_new_breakdown_trains_nothing(demo, new_jobs):
    demo["experiments"]["overlap"]["breakdowns"] = ["accessory"]
    assert set(new_jobs(demo)) == {"verify"}


def test_a_stages_version_reaches_all_that_rests_on_it(demo, new_jobs, monkeypatch):
    monkeypatch.setitem(STAGES, "split", STAGES["split"]._replace(version=2))
    assert set(new_jobs(demo)) == {"split", "identify", "rank", "gradcam", "cost"}


def test_a_ensembles_members_share_their_split(demo):
    demo["experiments"]["committee"]["seeds"] = [0, 1]
    jobs = [cell.job for cell in make_plan(parse_config(demo)).results if cell.model == "committee"]
    splits = [{member.input("split") for member in job.parents_as("members")} for job in jobs]
    assert [len(each) for each in splits] == [1] * 4
    assert len(set.union(*splits)) == 2, "conditions share a seed's split too"


def test_skipping_a_dataset_leaves_out_just_its_cells(settings_of):
    plan = make_plan(parse_config(settings_of("paper") | {"skip_datasets": ["awe", "wput_3348"]}))
    assert {cell.dataset for cell in plan.skipped} == {"awe", "wput_3348"}
    assert {job.name for job in plan.stage("index")} == {"ami", "uerc", "opib", "wput", "earvn"}


def test_the_papers_config_has_their_grids_and_recipes(settings_of):
    plan = make_plan(parse_config(settings_of("paper")))
    assert len(plan.stage("identify")) == 4 * 3 * 3 * 3
    assert len(plan.stage("learn")) == 24 * 5 + 12 * 5 * 2
    for job in plan.stage("identify"):
        recipe = job.settings["recipe"]
        theirs = ensembles_recipe(recipe.strategy, "wput" if "wput" in job.name else "ami")
        assert not departures(Use(recipe, "vgg11", "identification"), theirs, (133, 190))
    for cell in (cell for cell in plan.results if cell.study == "verification"):
        recipe, size = cell.networks[0].job.settings["recipe"], cell.model[4]
        is_overlap = cell.experiment == "overlap"
        assert recipe == (overlap_recipe(size) if is_overlap else OVERLAP_RECIPE)
        assert (recipe.batch_size, recipe.step_size) == (128, 256 if is_overlap else 128)
        assert recipe.token_masking == (0.1 if is_overlap and size in "bl" else 0)
    assert plan.config.tools["sides"].kind == "mirror_probe"
    assert plan.config.tools["accessories"].dilation == 7


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"token_masking": 0.1}, "vgg11 is none"),
        ({"per_model": {"vg11": {"epochs": 2}}}, "Did you mean 'vgg11'"),
        ({"per_model": {"vgg*": {"epoch": 2}}}, "Did you mean 'epochs'"),
        ({"per_model": {"vgg*": {"strategy": "probe"}}}, "can't change the `strategy`"),
    ],
)
def test_a_mistake_in_a_recipes_values_by_model_is_named(demo, recipe, message):
    demo["recipes"]["scratch"] |= recipe
    with pytest.raises(AuricleError, match=message):
        make_plan(parse_config(demo))


def test_planning_imports_no_heavy_library(root):
    program = (
        "import sys, pathlib, auricle.cli.main, auricle.runtime.preflight;"
        "from auricle.config import load_config; from auricle.plan import make_plan;"
        "make_plan(load_config(pathlib.Path('config/paper.yaml'))).jobs;"
        "print({'torch', 'pandas', 'cv2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root).strip() == b"set()"
