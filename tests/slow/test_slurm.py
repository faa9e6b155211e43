"""`make test-slurm` runs this inside with-slurm: a real cluster of one node, with no network."""

import re
import subprocess
import sys
import time

import pandas as pd

CLUSTER = "{account: null, gpu_partition: main, max_threads: 2, max_memory_gb: 8}"


def queue(*options):
    listed = subprocess.check_output(["squeue", "-h", "-o", "%i %T %k", *options], text=True)
    return [line.split() for line in listed.splitlines() if "rule_identify" in line]


def test_two_gpu_jobs_run_at_once_and_one_that_times_out_resumes(small_config, tmp_path):
    small_config()
    (tmp_path / "profiles/slurm").mkdir(parents=True)
    (tmp_path / "profiles/slurm/cluster.yaml").write_text(CLUSTER)
    (tmp_path / "stall").touch()
    command = [sys.executable, "-m", "auricle", "run", "--profile", "profiles/slurm"]
    command += [
        "--slurm-status-command",
        "squeue",
        "--slurm-init-seconds-before-status-checks",
        "2",
    ]
    command += ["--seconds-between-status-checks", "2"]
    with (tmp_path / "said").open("w") as said:
        workflow = subprocess.Popen(command, cwd=tmp_path, stdout=said, stderr=said)

    def wait_for(condition):
        deadline = time.monotonic() + 1200
        while not condition():
            assert workflow.poll() is None, (tmp_path / "said").read_text()[-6000:]
            assert time.monotonic() < deadline
            time.sleep(1)

    try:
        wait_for(lambda: len(queue("-t", "RUNNING")) == 2)
        jobs = [job for job, *_ in queue("-t", "RUNNING")]
        for job in jobs:
            shown = subprocess.check_output(["scontrol", "show", "job", job], text=True)
            assert re.search(r"TresPerJob=.*gpu", shown)
        wait_for(lambda: len(list(tmp_path.glob("results/store/checkpoints/*.pt"))) == 2)
        subprocess.run(["scontrol", "update", f"JobId={jobs[0]}", "TimeLimit=1"], check=True)
        wait_for(lambda: queue("-t", "TIMEOUT"))
        (tmp_path / "stall").unlink()
        assert workflow.wait(900) == 0, (tmp_path / "said").read_text()[-6000:]
    finally:
        workflow.kill()
    logs = [file.read_text() for file in tmp_path.glob("results/logs/identify/*.log")]
    assert sum("Resuming after step 4" in log for log in logs) == 1
    assert set(pd.read_csv(tmp_path / "results/slow/metrics.csv")["seed"]) == {0, 1}
