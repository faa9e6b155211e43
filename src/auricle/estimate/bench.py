"""Running each distinct measurement once, in a process that is set up as a job's is."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from auricle.errors import AuricleError
from auricle.estimate.rig import Rig
from auricle.estimate.sizes import NotCounted
from auricle.hardware import TORCH_ENVIRONMENT
from auricle.plan.jobs import digest

log = logging.getLogger(__name__)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Snakemake sets these to a job's threads.
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class DoesNotFit(NotCounted):
    """A measurement ran out of memory."""


class Bench:
    """Measurements and their answers. Close it to end its process.

    That process is a separate one, since the allocator reads its settings only at the start, and
    since a network that exhausts the memory may be killed.
    """

    def __init__(self, device: str, threads: int, scratch: Path, step_seconds: float) -> None:
        self._threads, self._options = threads, (device, threads, scratch, step_seconds)
        self._process: subprocess.Popen[bytes] | None = None
        self._outcomes: dict[str, tuple[str, Any]] = {}
        self.label = ""  # what the next measurements are for. It is logged once, if any is new.
        self.rig = self._start()

    def measure(self, function: Callable[[Rig, *Arguments], T], *arguments: *Arguments) -> T:
        """The result of `function(rig, *arguments)`, which is remembered by its arguments."""
        key = digest([function.__module__, function.__name__, arguments])
        if key not in self._outcomes:
            if self.label:
                log.info("Measuring for %s", self.label)
                self.label = ""
            self._outcomes[key] = self._call(function, arguments)
        kind, value = self._outcomes[key]
        if kind == "mistake":
            raise AuricleError(value)
        if kind == "memory":
            raise DoesNotFit(value)
        if kind == "failed":
            raise NotCounted(f"measuring it failed ({value})")
        return value

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(BrokenPipeError), self._process:
                self._process = None

    def _call(self, function: Any, arguments: tuple[Any, ...]) -> tuple[str, Any]:
        if self._process is None:
            self._start()
        outcome = self._ask((function, arguments))
        assert self._process
        has_ended = self._process.poll() is not None
        if has_ended or (self.rig.is_gpu and outcome[0] != "done"):  # CUDA's errors can stick
            self.close()
        return outcome

    def _start(self) -> Rig:
        threads = dict.fromkeys(_THREAD_VARIABLES, str(self._threads))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "auricle.estimate.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=TORCH_ENVIRONMENT | dict(os.environ) | threads | {"TQDM_DISABLE": "1"},
        )
        kind, value = self._ask((time.time(), *self._options))
        if kind != "done":
            self.close()
            raise AuricleError(value if kind == "mistake" else f"Measuring can't start: {value}")
        return value

    def _ask(self, question: Any) -> tuple[str, Any]:
        assert self._process and self._process.stdin and self._process.stdout
        try:
            pickle.dump(question, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError):
            if (status := self._process.wait()) == -signal.SIGKILL:
                return "memory", "The system killed it, as it does when the memory runs out."
            return "failed", f"its process ended with status {status}"
