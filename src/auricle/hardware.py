"""The machine that a job runs on."""

import logging
import os
import platform
import re
from pathlib import Path
from typing import TYPE_CHECKING

from auricle.errors import AuricleError

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def take_device(choice: str, threads: int) -> "torch.device":
    """Resolve `auto`, `cuda` or `cpu`, and keep torch to the cores that really exist."""
    import torch

    torch.set_num_threads(min(threads, usable_cores()))
    if choice == "cuda" and not torch.cuda.is_available():
        raise AuricleError(
            "The config says `device: cuda`, but PyTorch finds no GPU. "
            "Run on a GPU node, or set `device` to `auto` or `cpu`."
        )
    device = torch.device("cuda" if choice != "cpu" and torch.cuda.is_available() else "cpu")
    log.info("Device: %s (%s)", device, describe_device(device))
    return device


def describe_device(device: "torch.device") -> str:
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{processor_name()}, {torch.get_num_threads()} threads"


def processor_name() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return named[1] if named else platform.processor() or platform.machine()
