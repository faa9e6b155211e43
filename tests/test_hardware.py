import errno
import subprocess
import sys
import uuid
from unittest.mock import Mock

import pytest
import torch

from auricle import hardware
from auricle.errors import AuricleError, advice_on
from auricle.hardware import take_device

CLAIM = """
import logging, sys
from auricle.hardware import claim_one
logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
print(claim_one(sys.argv[1:]), flush=True)
sys.stdin.read()
"""


def test_each_job_gets_its_own_gpu_and_a_killed_jobs_is_free_again(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-c", CLAIM, str(uuid.uuid4()), str(uuid.uuid4())]
    jobs, answers = [], []
    try:
        for _ in range(3):
            jobs.append(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
            answers.append(jobs[-1].stdout.readline().strip())
        assert answers[:2] == ["0", "1"]
        assert answers[2].startswith("Waiting for a GPU")
        jobs[1].kill()
        assert jobs[2].stdout.readline().strip() == "1"
    finally:
        for job in jobs:
            job.kill()
            job.communicate()


def test_a_gpu_that_torch_cannot_use_is_not_passed_over_in_silence(tmp_path, monkeypatch, caplog):
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert take_device("auto", torch.get_num_threads()).type == "cpu"
    assert "has a GPU driver" in caplog.text
    with pytest.raises(AuricleError, match="Install a build for the CUDA version"):
        take_device("cuda", torch.get_num_threads())


def test_a_job_that_was_given_a_gpu_does_not_fall_back_on_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(AuricleError, match=r"was given a GPU.*`device: cpu`"):
        take_device("auto", torch.get_num_threads(), is_given=True)
    assert take_device("cpu", torch.get_num_threads(), is_given=True).type == "cpu"


def test_a_gpu_that_the_build_has_no_code_for_is_not_taken(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", Mock(side_effect=RuntimeError("no kernel image\nadvice")))
    with pytest.raises(AuricleError, match=r"can't compute on it \(no kernel image\)"):
        take_device("auto", torch.get_num_threads(), is_given=True)


def test_running_out_of_memory_or_disk_names_what_to_change():
    with pytest.raises(RuntimeError) as refused:
        torch.empty(2**60, dtype=torch.uint8)
    assert "`max_side`" in advice_on(refused.value)
    assert "`batch_size`" in advice_on(torch.OutOfMemoryError("CUDA out of memory. Tried to"))
    assert "auricle clean" in advice_on(OSError(errno.ENOSPC, "?"))
    assert advice_on(ValueError("a bug")) is None


@pytest.mark.parametrize(
    ("vendor", "flags", "is_amd_with_avx512", "has_fast_bfloat16"),
    [
        ("AuthenticAMD", "avx2 avx512f avx512_bf16", True, True),
        ("AuthenticAMD", "avx2", False, False),
        ("GenuineIntel", "avx2 avx512f avx512_bf16 amx_bf16", False, True),
        ("GenuineIntel", "avx2 avx512f", False, False),
    ],
)
def test_the_processors_features(
    tmp_path, monkeypatch, vendor, flags, is_amd_with_avx512, has_fast_bfloat16
):
    info = tmp_path / "cpuinfo"
    info.write_text(f"vendor_id\t: {vendor}\nvmx flags\t: vnmi\nflags\t\t: {flags}\n")
    monkeypatch.setattr(hardware, "CPU_INFO", info)
    monkeypatch.setattr(hardware, "_processor", hardware._processor.__wrapped__)
    assert hardware.is_amd_with_avx512() == is_amd_with_avx512
    assert hardware.has_fast_bfloat16() == has_fast_bfloat16
