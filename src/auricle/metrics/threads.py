"""Worker threads that each multiply and sort on one core. numpy releases the GIL for both."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from auricle.errors import AuricleError
from auricle.hardware import default_threads

Job = TypeVar("Job")

# Threads share a fixed amount of memory, so more of them mean smaller, less efficient blocks.
MOST_BY_DEFAULT = 8

_thread_pools = cache(ThreadpoolController)


def thread_count(threads: int | None) -> int:
    """How many threads to score with: those asked for, or else the cores up to a limit."""
    if threads is None:
        return min(default_threads(), MOST_BY_DEFAULT)
    if threads < 1:
        raise AuricleError(f"`threads` is {threads}. Give 1 or more, or leave it out.")
    return threads


def share_out(work: Callable[[Sequence[Job]], None], jobs: Sequence[Job], threads: int) -> None:
    """Call `work` once in each thread, with that thread's share of the jobs."""
    shares = [jobs[first::threads] for first in range(min(threads, len(jobs)))]
    with _thread_pools().limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, shares))
