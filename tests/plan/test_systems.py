"""Verification ensembles and refined networks, in the plan."""

from collections import Counter

import pytest

from auricle.config import parse_config
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.plan.results import CELL_COLUMNS

A, B = "vit_t_p28_s14", "vit_t_p28_s28"


def plan(recipe=None, **experiment):
    grid = {"model": [A, B], "recipe": "plain", "condition": ["raw", "cropped"]}
    sets = {"train": "ears:train", "test": "ears:test", "protocols": "subject"}
    parts = {"test": {"mod": [2, 0]}, "train": "rest"}
    settings = {
        "version": 1,
        "name": "fused",
        "datasets": {
            "ears": {"layout": "synthetic", "parts": parts},
            "other": {"layout": "synthetic"},
        },
        "tools": {"outlines": {"kind": "student", "fit_on": "other"}},
        "conditions": {"cropped": {"step": "crop", "mask": "outlines"}},
        "recipes": {"plain": recipe or {}},
        "experiments": {"x": {"study": "verification", "grid": grid, **sets, **experiment}},
    }
    return make_plan(parse_config(settings))


def added(after):
    before = plan().jobs
    return Counter(job.stage for path, job in after.jobs.items() if path not in before)


def pinned(model, condition):
    return {"model": model, "recipe": "plain", "condition": condition}


def test_a_ensemble_of_the_grids_models_trains_and_embeds_nothing():
    assert added(plan(committees={"both": [A, B]})) == {"fuse": 2, "verify": 2, "rescore": 1}
    assert set(plan(committees={"x": [A, B]}).jobs) == set(plan(committees={"y": [B, A]}).jobs)


def test_refining_trains_nothing_again():
    assert added(plan({"refine": {}})).keys() == {
        "sample",
        "refine",
        "embed",
        "verify",
        "audit",
        "rescore",
        "cost",
    }


@pytest.mark.parametrize(
    ("members", "conditions"),
    [
        ([pinned(A, "raw"), pinned(A, "cropped")], ["raw+cropped"]),
        ([A, pinned(B, "cropped")], ["raw+cropped", "cropped"]),
        ([pinned(A, "raw"), pinned(A, "cropped"), B], ["raw+cropped+raw", "raw+cropped+cropped"]),
    ],
)
def test_cells_name_their_members_conditions(members, conditions):
    cells = [cell for cell in plan(committees={"all": members}).results if cell.model == "all"]
    assert [cell.condition for cell in cells] == conditions
    tested = plan(committees={"all": members}, test_conditions=["raw", "cropped"]).results
    assert len({tuple(getattr(cell, c) for c in CELL_COLUMNS) for cell in tested}) == len(tested)


def test_the_audit_covers_what_any_member_rests_on():
    members = [pinned(A, "raw"), pinned(A, "cropped")]
    (audit,) = plan(committees={"all": members}).results[-1].job.parents_as("audit")
    seen = {job.reference for job in audit.parents_as("seen")}
    assert seen == {"ears:train", "other"}


@pytest.mark.parametrize(
    ("ensembles", "message"),
    [
        ({A: [A, B]}, "give the ensemble its own"),
        ({"all": [A, {"model": B}]}, "needs a `recipe`"),
        ({"all": [A, pinned(B, "croped")]}, "Did you mean 'cropped'"),
        ({"all": [A, {"model": B, "recipe": "plane"}]}, "Did you mean 'plain'"),
    ],
)
def test_mistakes_are_named(ensembles, message):
    with pytest.raises(AuricleError, match=message):
        plan(committees=ensembles)
