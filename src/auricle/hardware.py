"""The machine that a job runs on."""

import logging
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from auricle.errors import AuricleError
from auricle.gpu import has_gpu_driver, why_no_gpu

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

# For every job. glibc then reuses the memory of freed tensors. By default it gives large ones back
# to the system, and a training step spends a fifth of its time on page faults.
TORCH_ENVIRONMENT = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**36)}

CPU_INFO = Path("/proc/cpuinfo")

# TF32 keeps 10 bits of a number, and torch's default is to use it for convolutions only. Without
# it, single precision gives the CPU's results on every GPU. `mixed_precision` is the way to speed.
TF32 = False


def usable_cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def asked_threads() -> int | None:
    """The user's OMP_NUM_THREADS, if it is set to a number. A list's first is the outer level's."""
    first = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(first) or None if first.isdecimal() else None


def default_threads() -> int:
    """The threads to compute with where nothing else says: all cores, or OMP_NUM_THREADS."""
    return min(usable_cores(), asked_threads() or usable_cores())


def take_device(
    choice: str, threads: int | None, *, gpu: int | None = None, is_given: bool = False
) -> "torch.device":
    """Resolve `auto`, `cuda` or `cpu`, and keep torch to the cores that really exist.

    With `threads=None`, torch's settings stay as the host program or the environment made them.
    `gpu` is the number of the one that a job has claimed. `is_given` says that a GPU is held for
    this job, which `auto` then has to use.
    """
    import torch

    if threads is not None:
        torch.set_num_threads(min(threads, usable_cores()))
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = TF32
    obstacle = choice != "cpu" and why_no_gpu(gpu)
    if obstacle and is_given:
        raise AuricleError(
            f"This job was given a GPU on {platform.node()} and can't use it. {obstacle} "
            "To run on CPUs, set `device: cpu`."
        )
    if obstacle and choice == "cuda":
        raise no_cuda(obstacle)
    if obstacle and has_gpu_driver():
        log.warning("Running on the CPU. %s", obstacle)
    device = torch.device("cpu" if obstacle or choice == "cpu" else "cuda")
    if device.type == "cuda" and gpu is not None:
        device = torch.device("cuda", gpu)
        torch.cuda.set_device(device)
    log.info("Device: %s (%s)", device, describe_device(device))
    return device


@contextmanager
def precision_of_jobs() -> Iterator[None]:
    """Compute as jobs do, within a host program whose own settings are put back afterwards."""
    import torch

    kinds = (torch.backends.cudnn.conv, torch.backends.cuda.matmul)  # type: ignore[attr-defined]
    before = [kind.fp32_precision for kind in kinds]
    for kind in kinds:
        kind.fp32_precision = "tf32" if TF32 else "ieee"
    try:
        yield
    finally:
        for kind, precision in zip(kinds, before, strict=True):
            kind.fp32_precision = precision


def no_cuda(obstacle: str) -> AuricleError:
    """The error for `device: cuda` on a machine that can't do it."""
    return AuricleError(
        f"`device` is `cuda`, but no GPU can be used. {obstacle} "
        "To run on the CPU, set it to `auto`."
    )


def describe_device(device: "torch.device") -> str:
    """The GPU's name, or the processor's with the number of threads."""
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    return f"{processor_name()}, {threads} thread{'s' * (threads > 1)}"


def processor_name() -> str:
    """The processor's model name."""
    return _processor("model name") or platform.processor() or platform.machine()


def has_fast_bfloat16() -> bool:
    """Whether the processor computes in bfloat16 natively."""
    return "avx512_bf16" in _processor("flags")


def is_amd_with_avx512() -> bool:
    """Whether the processor is one of AMD's with AVX-512."""
    return _processor("vendor_id") == "AuthenticAMD" and "avx512f" in _processor("flags")


@cache
def _processor(field: str) -> str:
    """What Linux says of the first core. Empty on other systems."""
    found = CPU_INFO.exists() and re.search(rf"^{field}\s*: (.*)", CPU_INFO.read_text(), re.M)
    return found[1] if found else ""
