import json
from pathlib import Path

import pytest
import yaml

from auricle.cli.estimate import understand

NETWORKS = """
import os, torch
from torch import nn

def small():
    assert os.environ["MALLOC_MMAP_MAX_"] == "0" and torch.get_num_threads() == 1
    print("A network may talk.")
    return nn.Sequential(nn.Flatten(), nn.Linear(3 * 8 * 8, 4))

def greedy():
    return nn.Linear(2**24, 2**24)
"""


@pytest.fixture
def eight_cores(work, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("auricle.hardware.usable_cores", lambda: 8)
    monkeypatch.setattr("auricle.hardware.has_gpu_driver", lambda: False)


def test_it_measures_in_a_jobs_environment_and_goes_on_when_memory_runs_out(command, work):
    Path("nets.py").write_text(NETWORKS)
    study = {"study": "identification", "datasets": ["ami"]}
    config = {
        "version": 1,
        "name": "mine",
        "device": "cpu",
        "datasets": {"ami": {"layout": "ami"}},
        "recipes": {"r": {"canvas": [8, 8], "epochs": 2}},
        "experiments": {
            name: study | {"grid": {"model": f"nets:{name}", "recipe": "r"}}
            for name in ("greedy", "small")
        },
    }
    Path("auricle.yaml").write_text(yaml.safe_dump(config))
    done = command("estimate", "--cores", "1", "--json")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    greedy, small = found["experiments"].values()
    assert (greedy["fits"], small["fits"], small["peak_gpu_gb"]) == (False, True, None)
    assert [each["what"] for each in found["not_fitting"]] == [["identify nets:greedy"]]
    assert not any("identify nets:small" in each["what"] for each in found["not_counted"])
    assert small["hours_by_stage"]["identify"] > greedy["hours_by_stage"]["identify"]
    assert found["datasets"] == {"ami": {"images": 700, "source": "published"}}
    assert {each.name for each in work.iterdir()} - {"__pycache__"} == {"auricle.yaml", "nets.py"}


def test_it_takes_the_config_that_a_run_would(eight_cores, settings_of):
    assert understand([])[0].name == "demo"
    Path("auricle.yaml").write_text(yaml.safe_dump(settings_of("ami") | {"name": "mine"}))
    config, threads = understand(["--config", "recipes={scratch_short: {batch_size: 7}}", "-c3"])
    recipe = config.recipes["scratch_short"]
    assert (config.name, recipe.batch_size, recipe.epochs, threads) == ("mine", 7, 20, 3)


def test_a_runs_other_options_may_stay(eight_cores):
    config, threads = understand(
        [
            *("--cores", "64", "--resources", "gpu=1", "--profile", "profiles/slurm", "-k"),
            *("--configfile", "config/paper.yaml", "--config", "trial=true", "threads=5"),
        ]
    )
    assert (config.name, config.trial, threads) == ("paper", True, 5)


def test_a_gpu_gets_its_share_of_the_cores(eight_cores, monkeypatch):
    monkeypatch.setattr("auricle.hardware.has_gpu_driver", lambda: True)
    assert understand(["--configfile", "config/ami.yaml", "-c8", "--resources", "gpu=3"])[1] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--configfile", "absent.yaml"], "absent.yaml can't be opened"),
        (["--config", "trial"], "name=value"),
        (["--config", "trail=true"], "Did you mean 'trial'"),
        (["--cores", "0"], "at least 1"),
        (["--profile", "absent"], "absent"),
        (["config/paper.yaml"], "Put --configfile before"),
    ],
)
def test_a_mistake_is_named(command, arguments, message):
    done = command("estimate", *arguments)
    assert done.returncode == 2 and message in done.stderr
