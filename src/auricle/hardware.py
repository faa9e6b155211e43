"""The machine that a job runs on."""

import logging
import os
import platform
import re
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
from auricle.gpu import has_gpu_driver, why_no_gpu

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
    choice: str, threads: int | None, *, alone: bool = False, is_given: bool = False
) -> "torch.device":
    """Resolve `auto`, `cuda` or `cpu`, and keep torch to the cores that really exist.

    With `threads=None`, torch's threads stay as the host program or the environment set them.
    `alone` takes a GPU that no other job of auricle's has, until this process ends. `is_given`
    says that a cluster holds a GPU for this job, which `auto` then has to use.
    """
    import torch

    if threads is not None:
        torch.set_num_threads(min(threads, usable_cores()))
    obstacle = choice != "cpu" and why_no_gpu()
    if obstacle and choice == "cuda":
        raise no_cuda(obstacle)
    if obstacle and is_given:
        raise AuricleError(
            f"This job was given a GPU on {platform.node()} and can't use it. {obstacle} "
            "To run on CPUs, set `device: cpu`."
        )
    if obstacle and has_gpu_driver():
        log.warning("Running on the CPU. %s", obstacle)
    device = torch.device("cpu" if obstacle or choice == "cpu" else "cuda")
    if alone and device.type == "cuda":
        gpus = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
        device = torch.device("cuda", claim_one([str(gpu.uuid) for gpu in gpus]))
        torch.cuda.set_device(device)
    log.info("Device: %s (%s)", device, describe_device(device))
    return device


def no_cuda(obstacle: str) -> AuricleError:
    """The error for `device: cuda` on a machine that can't do it."""
    return AuricleError(
        f"`device` is `cuda`, but no GPU can be used. {obstacle} "
        "To run on the CPU, set it to `auto`."
    )


def claim_one(gpus: Sequence[str]) -> int:
    """Claim a GPU that no other job of this run holds.

    Snakemake counts GPUs but assigns none. A lock does, and a killed job's is free at once.
    """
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
