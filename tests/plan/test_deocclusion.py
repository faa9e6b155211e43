import pytest

from auricle.config import parse_config
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.plan.jobs import lineage


@pytest.fixture
def earvn(settings_of):
    return settings_of("earvn") | {"run": ["deocclusion", "occlusion"]}


def plan_of(settings):
    return make_plan(parse_config(settings))


@pytest.mark.parametrize(
    ("section", "name", "change", "rerun", "kept"),
    [
        ("conditions", "inpainted", {"steps": 7}, {"inpaint"}, {"mask", "fit_inpainter", "learn"}),
        ("conditions", "gated", {"gate": {"max_area": 0.2}}, {"embed"}, {"mask", "segment"}),
        ("tools", "masker", {"threshold": 0.123}, {"mask"}, {"fit_masker", "bare"}),
        ("tools", "chain", {"dilation": 9}, {"segment", "fit_masker"}, {"detect", "bare"}),
        ("tools", "yolo", {"threshold": 0.123}, {"segment", "bare"}, {"detect", "fit_detector"}),
        ("tools", "owl", {"prompts": ["a ring"]}, {"detect", "fit_detector"}, {"sample"}),
    ],
)
def test_a_setting_reruns_only_what_rests_on_it(earvn, section, name, change, rerun, kept):
    before = plan_of(earvn).jobs
    earvn[section][name] = earvn[section][name] | change
    stages = {job.stage for path, job in plan_of(earvn).jobs.items() if path not in before}
    assert rerun <= stages
    assert not kept & stages


def test_the_benchmarks_images_do_not_depend_on_the_masker_under_test(earvn):
    occluded = [
        trial.images
        for trial in plan_of(earvn).occlusion_results
        if trial.result.condition == "occluded"
    ]
    assert not {"fit_masker", "fit_inpainter"} & {job.stage for job in lineage(occluded)}


def test_every_accessory_tool_is_audited_and_the_benchmarks_sample_is_not(earvn):
    for trial in plan_of(earvn).occlusion_results:
        seen = trial.result.job.parents["audit"].parents_as("seen")
        assert trial.result.dataset not in {job.reference for job in seen}
    earvn["tools"]["painter"]["fit_on"] = "earvn:test"
    trial = next(t for t in plan_of(earvn).occlusion_results if t.result.condition == "inpainted")
    assert "earvn:test" in {
        job.reference for job in trial.result.job.parents["audit"].parents_as("seen")
    }


def test_the_identity_loss_may_not_come_from_the_model_that_scores(earvn):
    grid = earvn["experiments"]["deocclusion"]["grid"] = {
        "model": "vit_t_p56_s56",
        "recipe": "fine_tuned",
        "condition": "aligned",
    }
    earvn["recipes"]["fine_tuned"]["strategy"] = "scratch"
    earvn["tools"]["painter"]["identity"] = {"model": grid["model"], "recipe": grid["recipe"]}
    with pytest.raises(AuricleError, match="also scores"):
        plan_of(earvn)
    earvn["tools"]["painter"]["identity"]["seed"] = 1
    assert len(plan_of(earvn).stage("learn")) >= 2


def test_all_conditions_are_broken_down_by_the_same_findings(earvn):
    cells = plan_of(earvn).results
    assert all("accessory_found" in cell.job.settings["breakdowns"] for cell in cells)
    assert len({cell.job.parents["accessories"].key for cell in cells}) == 1


@pytest.mark.parametrize(
    ("section", "name", "change", "message"),
    [
        ("conditions", "gated", {"mask": "ears"}, "name a tool that finds accessory masks"),
        ("conditions", "inpainted", {"model": "paintr"}, "Did you mean 'painter'"),
        ("tools", "chain", {"detectors": ["masker"]}, "rest on each other"),
        ("tools", "yolo", {"ears": None}, "composites: 0"),
        ("tools", "owl", {"kind": "given_accessory_boxes"}, "start from `raw`"),
        ("experiments", "occlusion", {"occluded": "aligned"}, "unknown occluding condition"),
        ("experiments", "occlusion", {"models_of": "geometry"}, "unknown verification experiment"),
    ],
)
def test_mistakes_are_named(earvn, section, name, change, message):
    earvn[section][name] = earvn[section][name] | change
    with pytest.raises(AuricleError, match=message):
        plan_of(earvn)
