"""Which checks for leaks a plan has."""

import pytest

from auricle.config import parse_config
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.plan.leaks import audited_parts

GRID = {"model": "iresnet18", "recipe": "plain"}


def verifying(**datasets):
    experiment = {"study": "verification", "train": "a", "test": "b", "grid": GRID}
    settings = {"datasets": datasets, "recipes": {"plain": {}}, "experiments": {"x": experiment}}
    return make_plan(parse_config({"version": 1, "name": "leaks", **settings}))


def identifying(teacher, recipe="plain", model="iresnet18"):
    identity = {"model": "dinov2_small", "recipe": "teacher"}
    painter = {"kind": "ear_diffusion", "fit_on": "d", "bare_by": "worn", "identity": identity}
    grid = {"model": model, "recipe": recipe, "condition": ["raw", "painted"]}
    settings = {
        "datasets": {"d": {"layout": "synthetic"}},
        "tools": {"worn": {"kind": "given_accessory_masks"}, "painter": painter},
        "conditions": {"painted": {"step": "diffusion", "model": "painter", "mask": "worn"}},
        "recipes": {
            "plain": {},
            "probe": {"strategy": "probe"},
            "teacher": {"fit": "stretch", **teacher},
        },
        "experiments": {"x": {"study": "identification", "datasets": "d", "grid": grid}},
    }
    return make_plan(parse_config({"version": 1, "name": "leaks", **settings}))


def people_audit(plan):
    (audit,) = [job for job in plan.stage("audit") if "people" in job.settings]
    return audit


@pytest.mark.parametrize(
    ("first", "second", "are_same"),
    [
        ({"layout": "synthetic"}, {"layout": "synthetic", "synthetic": {"size": [40, 60]}}, True),
        ({"layout": "synthetic"}, {"layout": "synthetic", "synthetic": {"seed": 1}}, False),
        (
            {"layout": "folders", "release": "wput"},
            {"layout": "folders", "release": "wput_3348"},
            True,
        ),
        ({"layout": "ami"}, {"layout": "folders", "people": "ami"}, True),
        ({"layout": "ami"}, {"layout": "earvn"}, False),
    ],
)
def test_settings_tell_which_datasets_have_the_same_people(first, second, are_same):
    tested, seen = audited_parts(people_audit(verifying(a=first, b=second)))
    assert tested.people
    assert (tested.people == seen.people) == are_same


def test_naming_the_people_repeats_only_their_audit():
    own = {"layout": "folders"}
    before, after = verifying(a=own, b=own), verifying(a=own | {"people": "lab"}, b=own)
    assert after.jobs.keys() - before.jobs.keys() == {people_audit(after).path}


@pytest.mark.parametrize(
    ("teacher", "stages"),
    [
        ({}, ["members"]),
        ({"strategy": "frozen"}, []),
        ({"strategy": "frozen", "refine": {}}, ["sample"]),
    ],
)
def test_identification_audits_the_images_whose_subjects_an_identity_network_learns(
    teacher, stages
):
    audits = identifying(teacher).stage("audit")
    assert [part.stage for audit in audits for part in audit.parents_as("seen")] == stages


def test_a_linear_probe_may_not_score_what_its_own_backbone_taught():
    identifying({"strategy": "frozen"}, "probe", "dinov2_base")
    with pytest.raises(AuricleError, match="also scores"):
        identifying({"strategy": "frozen"}, "probe", "dinov2_small")
