"""The hardware that measurements run on, and the stopwatch that they share."""

import gc
import os
import re
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from auricle.hardware import describe_device, take_device

_MEMORY_INFO, _CONTAINER_LIMIT = Path("/proc/meminfo"), Path("/sys/fs/cgroup/memory.max")
_ENOUGH_SECONDS = 0.7  # to find a rate by


@dataclass(frozen=True)
class Rig:
    """What every measurement is given."""

    device: torch.device
    description: str
    threads: int
    scratch: Path
    step_seconds: float  # on a CPU, a step that would take longer is measured on fewer images
    flops: float  # of a matrix product on the CPU
    free_bytes: float  # of the device's memory
    plain_start: float  # seconds until a job without a network begins its work
    network_start: float
    is_busy: bool = False  # with other programs, which slow the measurements

    @property
    def is_gpu(self) -> bool:
        return self.device.type == "cuda"

    def seconds(self, work: Callable[[], object]) -> float:
        """How long some work takes, with all that it leaves the GPU to do."""
        began = time.perf_counter()
        work()
        if self.is_gpu:
            torch.cuda.synchronize(self.device)
        return time.perf_counter() - began

    def per_image(self, work: Callable[[int], object]) -> float:
        """Seconds an image of `work(count)`, once it has warmed up."""
        if self.is_gpu:
            work(32)  # a GPU warms up for each batch size anew
            return self.seconds(lambda: work(32)) / 32
        work(1)
        for count in (1, 4, 12, 32):  # the larger the batch, the nearer to a job's pace
            if (seconds := self.seconds(partial(work, count))) > _ENOUGH_SECONDS:
                break
        return seconds / count

    def peak_gpu_bytes(self) -> int | None:
        """The most that PyTorch has held since the last measurement."""
        return torch.cuda.max_memory_reserved(self.device) if self.is_gpu else None

    def tidy(self) -> None:
        """Leave nothing of one measurement to the next."""
        gc.collect()
        if self.is_gpu:
            torch.compiler.reset()
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats(self.device)


def set_up(
    choice: str,
    threads: int,
    scratch: Path,
    step_seconds: float,
    *,
    launched: float,
    plain_start: float,
) -> Rig:
    """Take the device as a job would. `launched` is when this process was started."""
    device = take_device(choice, threads)
    free = torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else _free_memory()
    return Rig(
        device=device,
        description=describe_device(device),
        threads=threads,
        scratch=scratch,
        step_seconds=step_seconds,
        network_start=time.time() - launched,
        plain_start=plain_start,
        flops=_flops(),
        free_bytes=free,
        is_busy=_share_of_a_core() < 0.8,
    )


def _flops(side: int = 1024) -> float:
    matrix, seconds = torch.ones(side, side), []
    for _ in range(3):
        began = time.perf_counter()
        matrix @ matrix
        seconds.append(time.perf_counter() - began)
    return 2 * side**3 / min(seconds)


def _share_of_a_core(seconds: float = 0.2) -> float:
    began, used = time.perf_counter(), time.thread_time()
    while (passed := time.perf_counter() - began) < seconds:
        pass
    return (time.thread_time() - used) / passed


def _free_memory() -> float:
    """All of it where the system doesn't tell. A container may be allowed less."""
    free = float(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    if found := _MEMORY_INFO.exists() and re.search(
        r"MemAvailable:\s*(\d+)", _MEMORY_INFO.read_text()
    ):
        free = 1024 * int(found[1])
    if _CONTAINER_LIMIT.exists() and (allowed := _CONTAINER_LIMIT.read_text().strip()).isdecimal():
        free = min(free, 0.9 * int(allowed))
    limit = resource.getrlimit(resource.RLIMIT_DATA)[0]
    return free if limit == resource.RLIM_INFINITY else min(free, limit)
