import errno
from unittest.mock import Mock

import pytest
import torch

from auricle import hardware
from auricle.errors import AuricleError, advice_on
from auricle.hardware import take_device


def test_jobs_use_tf32_neither_in_convolutions_nor_in_products():
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = True

    def precisions():
        return {torch.backends.cudnn.conv.fp32_precision, torch.backends.cuda.matmul.fp32_precision}

    take_device("cpu", None)  # as in a user's program
    with hardware.precision_of_jobs():
        assert precisions() == {"ieee"}
    assert precisions() == {"tf32"}
    take_device("cpu", torch.get_num_threads())
    assert "tf32" not in precisions()


def test_a_gpu_in_exclusive_mode_is_no_reason_to_take_the_cpu(monkeypatch):
    busy = RuntimeError("CUDA error: CUDA-capable device(s) is/are busy or unavailable")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", Mock(side_effect=busy))
    assert hardware.why_no_gpu() is None
    assert "exclusive mode" in advice_on(busy)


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
