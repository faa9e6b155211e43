"""The machine that a job runs on."""

import logging
import os
import platform
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from getpass import getuser
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING

from filelock import BaseFileLock, FileLock, Timeout

from auricle.errors import AuricleError

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

# For every job. glibc then reuses the memory of freed tensors. By default it gives large ones back
# to the system, and a training step spends a fifth of its time on page faults.
TORCH_ENVIRONMENT = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**36)}

CPU_INFO = Path("/proc/cpuinfo")

_POLL_SECONDS = 1.0
_claims: list[BaseFileLock] = []  # kept, since a lock ends with its object


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def has_gpu_driver() -> bool:
    """Without loading torch."""
    return any(map(shutil.which, ["nvidia-smi", "rocm-smi"])) or Path("/dev/nvidiactl").exists()


def take_device(choice: str, threads: int, *, alone: bool = False) -> "torch.device":
    """Resolve `auto`, `cuda` or `cpu`, and keep torch to the cores that really exist.

    `alone` takes a GPU that no other job of auricle's has, until this process ends.
    """
    import torch

    torch.set_num_threads(min(threads, usable_cores()))
    if choice != "cpu" and not torch.cuda.is_available():
        misfit = (
            f"This machine has a GPU driver, but PyTorch {torch.__version__} can use no GPU. "
            "Install a build for the CUDA version that `nvidia-smi` shows."
        )
        if choice == "cuda":
            remedy = misfit if has_gpu_driver() else "Run on a GPU node, or set it to `auto`."
            raise AuricleError(f"`device` is `cuda`, but PyTorch finds no GPU. {remedy}")
        if has_gpu_driver():
            log.warning("Running on the CPU. %s", misfit)
    device = torch.device("cuda" if choice != "cpu" and torch.cuda.is_available() else "cpu")
    if alone and device.type == "cuda":
        gpus = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
        device = torch.device("cuda", claim_one([str(gpu.uuid) for gpu in gpus]))
        torch.cuda.set_device(device)
    log.info("Device: %s (%s)", device, describe_device(device))
    return device


def claim_one(gpus: Sequence[str]) -> int:
    """Snakemake counts GPUs but assigns none. A lock does, and a killed job's is free at once."""
    folder = Path(gettempdir(), f"auricle-gpus-{getuser()}")
    locks, is_first_try = [FileLock(folder / f"{gpu}.lock") for gpu in gpus], True
    while True:
        for number, lock in enumerate(locks):
            with suppress(Timeout):
                lock.acquire(blocking=False)
                _claims.append(lock)
                return number
        if is_first_try:
            log.info("Waiting for a GPU: all %d are taken by other jobs", len(gpus))
        is_first_try = False
        time.sleep(_POLL_SECONDS)


def describe_device(device: "torch.device") -> str:
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    return f"{processor_name()}, {threads} thread{'s' * (threads > 1)}"


def processor_name() -> str:
    return _processor("model name") or platform.processor() or platform.machine()


def has_fast_bfloat16() -> bool:
    return "avx512_bf16" in _processor("flags")


def is_amd_with_avx512() -> bool:
    return _processor("vendor_id") == "AuthenticAMD" and "avx512f" in _processor("flags")


@cache
def _processor(field: str) -> str:
    """What Linux says of the first core. Empty on other systems."""
    found = CPU_INFO.exists() and re.search(rf"^{field}\s*: (.*)", CPU_INFO.read_text(), re.M)
    return found[1] if found else ""
