"""`make test-gpu`, with its checks at tiny sizes, so that they work when a GPU is at hand."""

import os
import re
import subprocess
import sys
from functools import partial
from importlib import import_module
from unittest.mock import Mock

import pytest
import torch

from . import real_gpu

MODEL = "timm:test_resnet"


@pytest.fixture
def checks(root, monkeypatch):
    for folder in ("tests/gpu", "benchmarks"):
        monkeypatch.syspath_prepend(root / folder)
    return import_module("checks")


@pytest.fixture
def tiny(checks):
    models = {"compared": (MODEL,), "trained": MODEL, "measured": (MODEL,)}
    return checks.Scale(**models, canvas=(32, 32), batch=8, steps=12)


@pytest.mark.parametrize("name", ["agreement", "mixed_precision", "resuming"])
def test_a_check_passes_on_the_pretend_gpu(checks, tiny, gpu, name):
    with gpu.computing(torch.float32 if name == "agreement" else torch.float16):
        getattr(checks, name)(gpu.device, tiny)


def test_resuming_fails_if_the_loss_scale_is_forgotten(checks, tiny, gpu, monkeypatch):
    monkeypatch.setattr(torch.GradScaler, "load_state_dict", Mock())
    with pytest.raises(AssertionError, match="not the unbroken one"):
        checks.resuming(gpu.device, tiny)


def test_two_gpus_is_rehearsed_on_the_cpu(checks, tiny, cpu, capsys):
    checks.two_gpus(cpu, tiny)
    assert "on two" in capsys.readouterr().out


def test_a_skipped_check_does_not_count_as_passed(checks, tiny, gpu, capsys):
    assert real_gpu.run({"two_gpus": checks.two_gpus, "other": Mock()}, gpu.device, tiny) == 0
    said = capsys.readouterr().out
    assert "skipped, since it needs two GPUs" in said and said.endswith("Passed: other\n")


def test_compiling_tells_a_compiled_training(checks, tiny, cpu, monkeypatch, capsys):
    """On the CPU, since the compiler can't see through the pretend GPU. It only traces here."""
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend="eager"))
    monkeypatch.setattr("auricle.training.precision.has_fast_bfloat16", lambda: False)
    checks.compiling(cpu, tiny)
    assert "12 of 12 forward passes were compiled" in capsys.readouterr().out


def test_compiling_fails_after_a_fall_back(checks, tiny, gpu, monkeypatch):
    monkeypatch.setattr(torch, "compile", lambda _: Mock(side_effect=RuntimeError("no Triton")))
    with pytest.raises(AssertionError, match="without compiling"):
        checks.compiling(gpu.device, tiny)


def test_memory_has_a_line_for_each_model(checks, tiny, gpu, monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "max_memory_allocated", lambda _: 3 * 2**29)
    checks.memory(gpu.device, tiny)
    assert re.search(rf"{MODEL} +1\.5 ", capsys.readouterr().out)

    monkeypatch.setattr(checks, "train", Mock(side_effect=torch.OutOfMemoryError))
    with pytest.raises(AssertionError, match="No ViT fits"):
        checks.memory(gpu.device, tiny)
    assert f"{MODEL} does not fit" in capsys.readouterr().out


def test_memory_is_measured_for_the_papers_vits(checks, root):
    named = re.findall(r"vit_[tsbl]_p\d+_s\d+", (root / "config/paper.yaml").read_text())
    assert sorted(checks.Scale().measured) == sorted(set(named))


def test_speed_prints_a_ratio(checks, tiny, gpu, monkeypatch, capsys):
    small = {
        "BATCH": 2,
        "BATCHES": {"cuda": 1},
        "SQUARE_SIDE": {"cuda": 8},
        "TIMED_EPOCHS": 1,
        "OVERLAP_RECIPE": checks.OVERLAP_RECIPE.model_copy(update={"batch_size": 2}),
        "in_new_process": lambda _, function, *given: function(*given),
        "operations_an_image": lambda: 1e9,
    }
    for name, value in small.items():
        monkeypatch.setattr(checks.benchmark, name, value)
    monkeypatch.setattr("plain_vit.GPU_WORKERS", 0)
    monkeypatch.setattr("auricle.training.compiling.FEWEST_STEPS", 0)  # to have it put back
    monkeypatch.setattr(torch, "compile", lambda forward: forward)
    with gpu.computing(torch.float16):
        checks.speed(gpu.device, tiny)
    assert re.search(r"times as fast +\d+\.\d\d \(target 3\)", capsys.readouterr().out)


def test_a_failed_check_fails_the_command_and_the_others_still_run(cpu, capsys):
    checks = {"first": Mock(side_effect=AssertionError("It differs.")), "second": Mock()}
    assert real_gpu.run(checks, cpu, None) == 1
    said = capsys.readouterr().out
    assert all(words in said for words in ("It differs.", "second passed", "Failed: first"))
    assert real_gpu.run({"second": Mock()}, cpu, None) == 0


def test_a_missing_library_is_named(checks, monkeypatch, capsys):
    monkeypatch.setattr(real_gpu, "why_skipped", lambda: None)
    monkeypatch.delitem(sys.modules, "checks")
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert real_gpu.main([]) == 2
    assert "has no module 'numpy'" in capsys.readouterr().err


def test_without_a_gpu_the_command_says_that_it_skipped(root):
    command, hidden = ["make", "test-gpu", "ARGS="], {"CUDA_VISIBLE_DEVICES": ""}
    said = subprocess.check_output(command, cwd=root, env=os.environ | hidden, text=True)
    assert "Skipped, so nothing was checked" in said
