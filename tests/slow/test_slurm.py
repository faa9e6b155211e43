"""`make test-slurm` runs this inside with-slurm: a real cluster of one node, with no network."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager

import pandas as pd
import pytest
import yaml

CLUSTER = {"gpu_partition": "main", "gpu_type": "dummy-2g", "max_threads": 2, "max_memory_gb": 8}
SCORING = {
    "study": "verification",
    "train": "ears:train",
    "test": ["ears:one", "ears:two"],
    "protocols": ["subject"],
    "grid": {"model": "slow_network:Slow", "recipe": "frozen"},
}
TWO_GPUS = ["run=naming", "only={seed: 0}", "gpus_per_training=2"]
TWO_GPUS += ["recipes={quick: {batch_size: 2, accumulate: 2}}"]


def queue(name, *options):
    listed = subprocess.check_output(["squeue", "-h", "-o", "%i %T %k", *options], text=True)
    return [line.split()[0] for line in listed.splitlines() if name in line]


def shown(job):
    return subprocess.check_output(["scontrol", "show", "job", job], text=True)


@pytest.fixture
def submitting(small_config, tmp_path):
    """Starts `auricle run`, and gives its process and a way to wait for something meanwhile."""
    small_config()
    (tmp_path / "profiles/slurm").mkdir(parents=True)
    (tmp_path / "profiles/slurm/cluster.yaml").write_text(yaml.safe_dump(CLUSTER))
    command = [sys.executable, "-m", "auricle", "run", "--profile", "profiles/slurm"]
    command += ["--slurm-status-command", "squeue", "--seconds-between-status-checks", "2"]
    command += ["--slurm-init-seconds-before-status-checks", "2"]

    @contextmanager
    def run(*options):
        def wait_for(condition):
            deadline = time.monotonic() + 1200
            while not condition():
                assert workflow.poll() is None, (tmp_path / "said").read_text()[-6000:]
                assert time.monotonic() < deadline
                time.sleep(1)

        with (tmp_path / "said").open("w") as said:
            workflow = subprocess.Popen(
                [*command, *options], cwd=tmp_path, stdout=said, stderr=said
            )
        try:
            yield workflow, wait_for
        finally:
            workflow.kill()

    return run


def test_a_cluster_run(submitting, tmp_path):
    """In one test, since each run's first jobs take a minute."""
    config = yaml.safe_load((tmp_path / "auricle.yaml").read_text())
    parts = {"train": {"between": [1, 2]}, "one": {"between": [3, 4]}}
    config["datasets"]["ears"]["parts"] = parts | {"two": {"subjects": ["003", "004"]}}
    config["recipes"]["frozen"] = {"strategy": "frozen", "canvas": [32, 40]}
    config["experiments"]["scoring"] = SCORING
    (tmp_path / "auricle.yaml").write_text(yaml.safe_dump(config))

    # The cluster's GPUs are dummies, which a job must notice.
    options = ["--retries", "0", "--resources", "gpu=1", "--config", *TWO_GPUS]
    with submitting(*options) as (workflow, _):
        assert workflow.wait(900) == 2, (tmp_path / "said").read_text()[-6000:]
    assert "was given a GPU" in (tmp_path / "said").read_text()[-1000:]
    (refused,) = queue("rule_train_classifier", "-t", "FAILED")
    assert "dummy-2g:2" in shown(refused) and "NumNodes=1 " in shown(refused)

    (tmp_path / "stall").touch()
    options = [
        "--retries",
        "1",
        "--resources",
        "gpu=1",
        "--set-resources",
        "train_classifier:gpu=1",
    ]
    with submitting(*options, "--config", "device=cpu") as (workflow, wait_for):
        wait_for(lambda: len(queue("rule_train_classifier", "-t", "RUNNING")) == 2)
        jobs = queue("rule_train_classifier", "-t", "RUNNING")
        assert all(re.search(r"TresPerJob=.*gpu", shown(job)) for job in jobs)
        wait_for(lambda: len(list(tmp_path.glob("results/store/checkpoints/*.pt"))) == 2)
        subprocess.run(["scontrol", "update", f"JobId={jobs[0]}", "TimeLimit=1"], check=True)
        wait_for(lambda: queue("rule_train_classifier", "-t", "TIMEOUT"))
        # One of the two has now used its only retry.
        wait_for(lambda: len(queue("rule_train_classifier", "-t", "RUNNING")) == 2)
        subprocess.run(["srun", "--partition", "urgent", "--gpus", "2", "true"], check=True)
        assert len(queue("rule_train_classifier", "-t", "PREEMPTED")) == 2
        (tmp_path / "stall").unlink()
        assert workflow.wait(900) == 0, (tmp_path / "said").read_text()[-6000:]
    logs = [file.read_text() for file in tmp_path.glob("results/logs/identify/*.log")]
    assert sum("Resuming after step 4" in log for log in logs) == 2
    assert len(queue("score-", "-t", "all")) == 1
    metrics = pd.read_csv(tmp_path / "results/slow/metrics.csv")
    assert set(metrics["seed"]) == {0, 1}
    assert set(metrics["dataset"]) == {"ears", "ears:one", "ears:two"}

    # SLURM gives this job both dummies, and its two processes compute on the CPU.
    options = [
        "--retries",
        "0",
        "--set-resources",
        "train_classifier:gpu=2",
        "--until",
        "train_classifier",
    ]
    with submitting(*options, "--config", "device=cpu", *TWO_GPUS) as (workflow, _):
        assert workflow.wait(900) == 0, (tmp_path / "said").read_text()[-6000:]
    assert re.search(
        r"TresPerJob=.*gpu.2", shown(max(queue("rule_train_classifier", "-t", "all"), key=int))
    )
    logs = [file.read_text() for file in tmp_path.glob("results/logs/identify/*.log")]
    (log,) = (log for log in logs if "Training in 2 processes" in log)
    assert log.count("Epoch 4 of 4") == 1
