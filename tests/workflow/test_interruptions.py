import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from auricle.config import load_config
from auricle.plan import make_plan
from auricle.plan.jobs import KEPT

SLOW = Path(__file__).with_name("slow.yaml")


def test_a_killed_training_resumes_and_ends_as_an_unbroken_one(snakemake, root, tmp_path):
    shutil.copy(SLOW.with_name("slow_network.py"), tmp_path)
    job = make_plan(load_config(SLOW)).stage("identify")[0]
    target, weights = str(job.path), tmp_path / job.path / "model.safetensors"

    def run(*options):
        return snakemake(tmp_path, target, "--max-threads", "1", *options, config=SLOW)

    assert run().returncode == 0
    unbroken = weights.read_bytes()
    shutil.rmtree(weights.parent)
    shutil.rmtree(tmp_path / KEPT)

    (tmp_path / "stall").touch()
    command = [sys.executable, "-m", "snakemake", target, "-s", root / "Snakefile", "-c1"]
    with subprocess.Popen(
        [*command, "--configfile", SLOW], cwd=tmp_path, start_new_session=True
    ) as killed:
        while killed.poll() is None and not (tmp_path / "stalled").exists():
            time.sleep(0.1)
        os.killpg(killed.pid, signal.SIGKILL)
    (tmp_path / "stall").unlink()
    assert not weights.parent.exists()

    again = run().stdout
    assert "Its lock is lifted" in again
    assert "Resuming after step 4" in again
    assert weights.read_bytes() == unbroken
    assert not list((tmp_path / job.checkpoint).parent.glob("*"))
