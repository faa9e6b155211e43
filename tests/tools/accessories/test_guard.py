"""A mask that takes a part of the ear is refused, and an accessory's is not."""

import numpy as np
import pytest

from auricle.config import parse_config
from auricle.config.conditions import OpenCv
from auricle.data.synthetic.render import render_ear
from auricle.errors import AuricleError
from auricle.plan import make_plan
from auricle.steps.registry import load_step
from auricle.tools.accessories.annotations import accessory_annotation
from auricle.tools.accessories.guard import EAR, outline_of_ear, worn_on_the_ear

ADORNED = [render_ear(person, 0, "left", accessory_rate=1) for person in range(12)]


def apply(ear, mask, with_outline=True, **settings):
    found = accessory_annotation(mask, 0.9)
    found.attributes[EAR] = outline_of_ear(ear.ear_mask) if with_outline else []
    step = OpenCv(step="opencv", mask="any", **settings or {"guard": True})
    done, pixels = load_step(step)(ear.pixels, found)
    return done["restoration"], (pixels != ear.pixels).any(2)


def upper_part(ear):
    rows = np.nonzero(ear.ear_mask)[0]
    return ear.ear_mask & (np.arange(len(ear.pixels)) < np.quantile(rows, 0.3))[:, None]


@pytest.mark.parametrize("with_outline", [True, False])
def test_a_third_of_the_ear_is_refused_and_accessories_are_restored(with_outline):
    for ear in ADORNED:
        outcome, changed = apply(ear, upper_part(ear), with_outline)
        assert (outcome, changed.any()) == ("covers_ear", False)
        assert apply(ear, ear.accessory_mask, with_outline)[0] == "restored"


def test_the_accessory_beside_a_refused_piece_is_still_removed():
    ear = next(ear for ear in ADORNED if ear.accessory == "stud")
    outcome, changed = apply(ear, upper_part(ear) | ear.accessory_mask)
    assert outcome == "partly_restored"
    assert changed.any() and not (changed & ~ear.accessory_mask).any()


def test_a_gate_guards_unless_told_and_a_plain_step_does_not():
    ear = ADORNED[0]
    cases = [{"gate": {}}, {"gate": {}, "guard": False}, {"radius": 3}]
    outcomes = [apply(ear, upper_part(ear), **settings)[0] for settings in cases]
    assert outcomes == ["covers_ear", "restored", "restored"]


def test_boxes_off_the_ear_and_boxes_over_it_give_way():
    ear = ADORNED[0]
    corner = np.zeros_like(ear.ear_mask)
    corner[:5, :5] = True
    masks, outline = [corner, upper_part(ear), ear.accessory_mask], outline_of_ear(ear.ear_mask)
    assert worn_on_the_ear(ear.pixels, masks, {EAR: outline}) == [2]
    assert worn_on_the_ear(ear.pixels, masks[:2], {EAR: outline}) == [1]


def test_true_masks_pass_unguarded_under_the_keys_that_they_had(settings_of):
    plan = make_plan(parse_config(settings_of("config")))
    guards = {
        (job.parents_as("annotations")[0].stage, job.step.guards, "guard" in job.settings["step"])
        for job in plan.stage("transform", "inpaint")
        if hasattr(job.step, "guards")
    }
    assert guards == {("carry", False, False), ("join", True, True)}


def test_given_masks_are_not_guarded(settings_of):
    settings = settings_of("config")
    settings["tools"]["drawn"] = {"kind": "given_accessory_masks"}
    settings["conditions"]["true"] = step = {"step": "opencv", "mask": "drawn", "gate": {}}
    assert not parse_config(settings).steps("true")[0].guards
    step["guard"] = True
    with pytest.raises(AuricleError, match="`guard` is for predicted masks"):
        make_plan(parse_config(settings))


@pytest.mark.parametrize(("name", "is_on"), [("config", True), ("earvn", True), ("paper", False)])
def test_shipped_conditions_guard_unless_they_are_the_papers(settings_of, name, is_on):
    steps = parse_config(settings_of(name)).conditions.values()
    assert {step.guards for step in steps if hasattr(step, "guards")} == {is_on}
