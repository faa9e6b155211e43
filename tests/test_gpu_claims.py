import subprocess
import sys

import pytest

from auricle.errors import AuricleError
from auricle.gpu_claims import Gpu, claim_whole

JOB = """
import logging, sys
from auricle.gpu_claims import Gpu, claim_share, claim_whole
logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
gpus = [Gpu("first", 12), Gpu("second", 12)]
print(*eval(sys.argv[1]), flush=True)
sys.stdin.read()
"""
WAITING = "Waiting for a GPU, since other jobs hold them"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a job on a machine with two GPUs of 12 bytes, and gives it with its first line."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    jobs = []

    def started(claim):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        jobs.append(subprocess.Popen([sys.executable, "-c", JOB, claim], text=True, **pipes))
        return jobs[-1], said(jobs[-1])

    yield started
    for job in jobs:
        job.kill()
        job.communicate()


def said(job):
    return job.stdout.readline().strip()


def test_each_job_gets_its_own_gpu_and_a_killed_jobs_is_free_again(start):
    jobs, answers = zip(*(start("claim_whole(gpus)") for _ in range(3)), strict=True)
    assert answers == ("[0] 1.0", "[1] 1.0", WAITING)
    jobs[1].kill()
    assert said(jobs[2]) == "[1] 1.0"


def test_a_job_that_waits_for_two_gpus_holds_neither(start):
    first, _ = start("claim_whole(gpus)")
    both, answer = start("claim_whole(gpus, 2)")
    assert answer == WAITING
    second, answer = start("claim_whole(gpus)")
    assert answer == "[1] 1.0"
    first.kill()
    second.kill()
    assert said(both) == "[0, 1] 1.0"


def test_trainings_share_a_gpu_as_far_as_their_memory_fits(start):
    jobs, answers = zip(
        *(start(f"claim_share(gpus, 4, {n})") for n in (3, 7, 9, 4, 1)), strict=True
    )
    assert answers == ("[0] 0.25", "[1] 0.75", "[0] 0.75", WAITING, "[1] 0.25")
    jobs[2].kill()
    assert said(jobs[3]) == "[0] 0.5"


def test_a_large_training_or_any_other_job_has_its_gpu_alone(start):
    assert start("claim_share(gpus, 4, 100)")[1] == "[0] 1.0"
    assert start("claim_share(gpus, 4, 1)")[1] == "[1] 0.25"
    assert start("claim_whole(gpus)")[1] == WAITING


def test_more_gpus_than_there_are_is_refused():
    with pytest.raises(AuricleError, match="takes 2 GPUs, and PyTorch finds 1"):
        claim_whole([Gpu("only", 1)], 2)
