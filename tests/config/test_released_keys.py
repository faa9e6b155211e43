"""Store keys are a promise: one changes only if its job's output does.

released/ holds the four configs of commit 8bad4d1, and the keys of all their jobs by stage.
"""

from pathlib import Path

import pytest
import yaml

from auricle.config import load_config, make_plan

RELEASED = Path(__file__).with_name("released")
CONFIGS = ["config", "ami", "earvn", "paper"]


def pinned(name):
    stages = yaml.load((RELEASED / f"{name}.keys").read_bytes(), yaml.BaseLoader)
    return {(stage, key) for stage, keys in stages.items() for key in keys.split()}


def jobs_of(file):
    return list(make_plan(load_config(file, run=None)).jobs.values())


def keys_of(jobs):
    return {(job.stage, job.key) for job in jobs}


@pytest.mark.parametrize("name", CONFIGS)
def test_a_released_config_keeps_every_key(name):
    assert keys_of(jobs_of(RELEASED / f"{name}.yaml")) == pinned(name)
