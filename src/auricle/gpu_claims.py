"""Handing this machine's GPUs out to jobs. Snakemake counts GPUs, but assigns none.

Each GPU has a file, and a job locks as large a part of it as it takes of the GPU. A claim lasts
until its process ends, however that happens.
"""

import fcntl
import logging
import math
import time
from collections.abc import Callable, Sequence
from getpass import getuser
from pathlib import Path
from tempfile import gettempdir
from typing import IO, NamedTuple, TypeVar

from auricle.errors import AuricleError

log = logging.getLogger(__name__)

T = TypeVar("T")

_POLL_SECONDS = 1.0
_WHOLE = 2**30  # the bytes that stand for a GPU; locking them writes nothing
_held: list[IO[bytes]] = []  # kept open, since a lock ends with its file


class Gpu(NamedTuple):
    """What can be known of a GPU without computing on it."""

    uuid: str
    memory: int  # bytes


class Claim(NamedTuple):
    """The GPUs that a job holds, by their numbers, and its share of each."""

    gpus: list[int]
    share: float = 1.0


def visible_gpus() -> list[Gpu]:
    """The GPUs that torch finds. This starts no work on any, which exclusive mode might refuse."""
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    found = map(torch.cuda.get_device_properties, range(count))
    return [Gpu(str(gpu.uuid), gpu.total_memory) for gpu in found]


def claim_whole(gpus: Sequence[Gpu], count: int = 1) -> Claim:
    """Wait until this many GPUs are free, and take them."""
    if count > len(gpus):
        raise AuricleError(
            f"This training takes {count} GPUs, and PyTorch finds {len(gpus)}. Lower "
            "`gpus_per_training`, or check CUDA_VISIBLE_DEVICES."
        )

    def attempt() -> Claim | None:
        files: dict[int, IO[bytes]] = {}
        for number, gpu in enumerate(gpus):
            if len(files) < count and (file := _lock(gpu, 0, _WHOLE)):
                files[number] = file
        if len(files) == count:
            _held.extend(files.values())
            return Claim(list(files))
        # All or none, or two jobs could each hold a GPU and wait for the other's.
        for file in files.values():
            file.close()
        return None

    return _wait_for(attempt)


def claim_share(gpus: Sequence[Gpu], shares: int, needed_bytes: float) -> Claim:
    """Wait for as many of one GPU's equal `shares` as hold this much memory, and take them."""

    def attempt() -> Claim | None:
        for first in range(shares):  # in this order, trainings spread over the GPUs
            for number, gpu in enumerate(gpus):
                taken = min(shares, max(1, math.ceil(shares * needed_bytes / gpu.memory)))
                start, end = (_WHOLE * edge // shares for edge in (first, first + taken))
                if end <= _WHOLE and (file := _lock(gpu, start, end)):
                    _held.append(file)
                    return Claim([number], taken / shares)
        return None

    return _wait_for(attempt)


def _lock(gpu: Gpu, start: int, end: int) -> IO[bytes] | None:
    folder = Path(gettempdir(), f"auricle-gpus-{getuser()}")
    folder.mkdir(exist_ok=True)
    file = (folder / f"{gpu.uuid}.lock").open("ab")
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, end - start, start)
    except (BlockingIOError, PermissionError):  # systems differ in how they say that it is taken
        file.close()
        return None
    return file


def _wait_for(attempt: Callable[[], T | None]) -> T:
    if (found := attempt()) is None:
        log.info("Waiting for a GPU, since other jobs hold them")
    while found is None:
        time.sleep(_POLL_SECONDS)
        found = attempt()
    return found
