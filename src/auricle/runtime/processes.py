"""Running one training in several processes of this machine. See `training/parallel.py`."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import torch.distributed as dist

from auricle.errors import AuricleError
from auricle.hardware import take_device, usable_cores

# The others wait while the first process validates. One that dies is noticed without this limit.
_LONGEST_WAIT = timedelta(hours=2)
_MISTAKE = "mistake.txt"


@dataclass(frozen=True)
class _Task:
    fit: Callable[..., object]
    prepare: Callable[[int], object] | None
    folders: list[Path]
    gpus: Sequence[int]
    threads: int
    meeting: Path


def in_processes(
    fit: Callable[..., object],
    out: Path,
    count: int,
    *,
    threads: int,
    gpus: Sequence[int] = (),
    prepare: Callable[[int], object] | None = None,
) -> None:
    """Call `fit(out=, device=)` in `count` processes, of which the first writes to `out`.

    Each takes one of the `gpus`, or else the CPU, and first calls `prepare` with its number. They
    share the `threads`. If one fails, the others are stopped.
    """
    # The others' folders lie beside the result, since /tmp may be too small for a training set.
    with TemporaryDirectory() as meeting, TemporaryDirectory(dir=out) as scratch:
        folders = [out, *(Path(scratch, str(number)) for number in range(1, count))]
        threads = max(1, min(threads, usable_cores()) // count)
        task = _Task(fit, prepare, folders, gpus, threads, Path(meeting))
        # A spawned process imports the main module, which would run a job's whole script again.
        script, sys.modules["__main__"] = sys.modules["__main__"], sys.modules[__name__]
        try:
            running = torch.multiprocessing.spawn(_process, (task,), count, join=False)
        finally:
            sys.modules["__main__"] = script
        try:
            while not running.join():
                pass
        except Exception:
            if (mistake := task.meeting / _MISTAKE).exists():
                raise AuricleError(mistake.read_text("utf-8")) from None
            raise
        finally:
            for process in running.processes:
                process.kill()
                process.join()


def _process(number: int, task: _Task) -> None:
    threading.Thread(target=_end_with_the_job, daemon=True).start()
    for library in ("GLOO", "NCCL"):  # or they would listen on the machine's network
        os.environ.setdefault(
            f"{library}_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo"
        )
    try:
        if task.prepare:
            task.prepare(number)
        if task.gpus:
            device = take_device("cuda", task.threads, gpu=task.gpus[number], is_given=True)
        else:
            device = take_device("cpu", task.threads)
        count = len(task.folders)
        dist.init_process_group(
            "nccl" if task.gpus else "gloo",
            store=dist.FileStore(str(task.meeting / "store"), count),
            rank=number,
            world_size=count,
            timeout=_LONGEST_WAIT,
        )
        task.folders[number].mkdir(exist_ok=True)
        task.fit(out=task.folders[number], device=device)
    except AuricleError as error:  # which torch would hand on as a traceback
        (own := task.meeting / str(number)).write_text(str(error), "utf-8")
        own.replace(task.meeting / _MISTAKE)
        raise
    dist.destroy_process_group()


def _end_with_the_job() -> None:
    """After a hard kill, the processes would train on and write the next attempt's checkpoint."""
    job = multiprocessing.parent_process()
    assert job is not None
    job.join()
    os._exit(1)
