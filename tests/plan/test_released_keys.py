"""Store keys are a promise: one changes only if its job's output does.

released/ holds the four configs of commit 8bad4d1, and the keys of all their jobs by stage.
"""

from pathlib import Path

import pytest
import yaml

from auricle.config import parse_config
from auricle.config.yaml_files import read_yaml
from auricle.plan import make_plan
from auricle.plan.jobs import lineage

RELEASED = Path(__file__).with_name("released")
CONFIGS = ["config", "ami", "earvn", "paper"]


def pinned(name):
    stages = yaml.load((RELEASED / f"{name}.keys").read_bytes(), yaml.BaseLoader)
    return {(stage, key) for stage, keys in stages.items() for key in keys.split()}


def jobs_of(file, guard=False):
    """Without the later checks for leaks, on which no released job rests, or the later guard."""
    settings = read_yaml(file) | {"run": None}
    for step in settings.get("conditions", {}).values():
        if not guard and step.keys() & {"gate", "guard"}:
            step["guard"] = False
    plan = make_plan(parse_config(settings))
    cells = plan.results + [trial.result for trial in plan.occlusion_results]
    return lineage([cell.job for cell in cells] + plan.extras)


def keys_of(jobs):
    return {(job.stage, job.key) for job in jobs}


def every_object(jobs):
    """A plan may hold one job as several equal objects."""
    found, due = set(), list(jobs)
    while due:
        if (job := due.pop()) not in found:
            found.add(job)
            due += job.all_parents
    return found


def rests_on_a_vit(job):
    return any(str(each.settings.get("model")).startswith("vit_") for each in lineage([job]))


@pytest.mark.parametrize("name", CONFIGS)
def test_a_released_config_keeps_every_key_that_rests_on_no_vit(name):
    """The ViTs' patch projection now starts as their authors' does."""
    jobs = jobs_of(RELEASED / f"{name}.yaml")
    assert keys_of(jobs) - pinned(name) == keys_of(filter(rests_on_a_vit, jobs))
    assert len(keys_of(jobs)) == len(pinned(name))


@pytest.mark.parametrize("name", CONFIGS)
def test_that_correction_is_all_that_changed_their_keys(name):
    jobs = jobs_of(RELEASED / f"{name}.yaml")
    for job in every_object(jobs):
        vars(job).pop("key", None)
        vars(job)["revision"] = 0
    assert keys_of(jobs) == pinned(name)


@pytest.mark.parametrize("name", CONFIGS)
def test_the_guard_changes_just_the_keys_that_rest_on_a_gates_predicted_masks(name):
    def is_guarded(job):
        return any(each.settings.get("step", {}).get("guard") for each in lineage([job]))

    before, after = (jobs_of(RELEASED / f"{name}.yaml", guard) for guard in (False, True))
    assert keys_of(after) - keys_of(before) == keys_of(filter(is_guarded, after))
    assert any(map(is_guarded, after)) == (name in ("config", "earvn"))


def test_earvns_config_still_has_its_released_jobs(root):
    released = keys_of(jobs_of(RELEASED / "earvn.yaml"))
    assert released <= keys_of(jobs_of(root / "config/earvn.yaml"))


def test_so_does_amis_but_for_the_settings_that_quicken_it(settings_of, tmp_path):
    settings = settings_of("ami")
    del settings["tools"]["sam2"], settings["tools"]["ears"]["training"]
    probe = settings["recipes"]["probe"]
    del probe["fill"], probe["probe"]["same_copies"], probe["probe"]["bfloat16"]
    (file := tmp_path / "ami.yaml").write_text(yaml.safe_dump(settings))
    assert keys_of(jobs_of(RELEASED / "ami.yaml")) <= keys_of(jobs_of(file))
