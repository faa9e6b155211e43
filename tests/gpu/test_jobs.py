"""How a job comes by its GPU."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from auricle import gpu_claims
from auricle.config import load_config
from auricle.plan import make_plan
from auricle.runtime import runner


@pytest.fixture
def run_of(root, tmp_path, monkeypatch):
    monkeypatch.setattr(gpu_claims, "gettempdir", lambda: tmp_path)
    monkeypatch.setattr(gpu_claims, "_held", [])

    def run(**changes):
        config = load_config(root / "config/ami.yaml", run="vgg_from_scratch", **changes)
        params = SimpleNamespace(config=config)
        snakemake = SimpleNamespace(params=params, threads=1, resources={}, log=["job.log"])
        return runner.Run(make_plan(config).stage("identify")[0], Path(), snakemake)

    return run


@pytest.fixture
def touched(gpu, monkeypatch):
    """The GPUs that are computed on, on a machine where another job holds the first of three."""
    lock, ones, devices = gpu_claims._lock, torch.ones, []

    def noting(*size, **options):
        devices.extend(filter(None, [options.get("device")]))
        return ones(*size, **options)

    found = [gpu_claims.Gpu(name, 80 * 2**30) for name in ("taken", "free", "also free")]
    monkeypatch.setattr(runner, "visible_gpus", lambda: found)
    monkeypatch.setattr(gpu_claims, "_lock", lambda g, *part: g.uuid != "taken" and lock(g, *part))
    monkeypatch.setattr(torch, "ones", noting)
    return devices


def test_a_job_computes_only_on_the_gpu_that_it_has_claimed(run_of, touched):
    run = run_of()
    assert run.device == torch.device("cuda", 1) and touched == ["cuda:1"]
    assert run.measured()["tf32"] is False


def test_a_small_training_keeps_to_its_share(run_of, touched, monkeypatch):
    limits = []
    monkeypatch.setattr(torch.cuda, "set_per_process_memory_fraction", lambda *a: limits.append(a))
    device = run_of(trainings_per_gpu=4).device
    assert limits == [(0.25, device)]


def test_a_job_leaves_its_gpus_to_its_processes(run_of, touched, settings_of, monkeypatch):
    started = []
    monkeypatch.setattr(
        "auricle.runtime.processes.in_processes", lambda *_, gpus, **__: started.append(gpus)
    )
    recipes = settings_of("ami")["recipes"]
    recipes["scratch_short"]["accumulate"] = 2
    run_of(gpus_per_training=2, recipes=recipes)._train(print, Path())
    assert (started, touched) == ([[1, 2]], [])
