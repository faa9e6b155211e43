"""`gpus_per_training` and `trainings_per_gpu` in real runs, which compute on the CPU."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from auricle.hardware import usable_cores

SLOW = Path(__file__).with_name("slow.yaml")
TWO_BATCHES = ["only={seed: 0}", "recipes={quick: {batch_size: 2, accumulate: 2}}"]


@pytest.fixture
def stalling(root, tmp_path):
    """Starts a run, and gives it once two processes have stopped in the middle of training."""
    shutil.copy(SLOW.with_name("slow_network.py"), tmp_path)
    command = [sys.executable, "-m", "snakemake", "-s", root / "Snakefile", "-c2"]
    command += ["--until", "train_classifier", "--configfile", SLOW]

    @contextmanager
    def run(*options):
        (tmp_path / "stall").touch()
        workflow = subprocess.Popen([*command, *options], cwd=tmp_path, start_new_session=True)
        try:
            deadline = time.monotonic() + 600
            while len(stalled := list(tmp_path.glob("stalled-*"))) < 2:
                assert workflow.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield workflow, [psutil.Process(int(file.name.split("-")[1])) for file in stalled]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(workflow.pid, signal.SIGKILL)
            workflow.wait()
            for file in tmp_path.glob("stall*"):
                file.unlink()

    return run


def have_ended(processes):
    _, alive = psutil.wait_procs(processes, timeout=5)
    return all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_no_process_outlives_another_and_the_training_resumes(stalling, snakemake, tmp_path):
    options = ["--config", "gpus_per_training=2", *TWO_BATCHES]
    with stalling(*options) as (workflow, (one, other)):
        one.kill()
        assert workflow.wait(120) != 0
        assert have_ended([other])
    with stalling(*options) as (workflow, processes):
        processes[0].parent().kill()
        assert workflow.wait(120) != 0
        assert have_ended(processes)

    done = snakemake(tmp_path, "--until", "train_classifier", *options, config=SLOW)
    assert done.returncode == 0 and "Resuming after step 8" in done.stdout, done.stdout
    (shared,) = tmp_path.glob("results/store/identify/*")
    assert json.loads((shared / "job.json").read_text())["processes"] == 2

    (tmp_path / "alone").mkdir()
    shutil.copy(tmp_path / "slow_network.py", tmp_path / "alone")
    snakemake(
        tmp_path / "alone", "--until", "train_classifier", "--config", *TWO_BATCHES, config=SLOW
    )
    alone = tmp_path / "alone" / shared.relative_to(tmp_path)
    assert {file.name for file in shared.iterdir()} == {file.name for file in alone.iterdir()}
    found, expected = (pd.read_csv(run / "curve.csv")["loss"].tolist() for run in (shared, alone))
    assert found == pytest.approx(expected, rel=1e-4)


@pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
def test_two_trainings_run_at_once_under_a_limit_of_one_gpu(stalling, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with stalling("--resources", "gpu=1", "--config", "trainings_per_gpu=2") as (workflow, _):
        (tmp_path / "stall").unlink()
        assert workflow.wait(300) == 0
    assert len(list(tmp_path.glob("results/store/identify/*/model.safetensors"))) == 2
