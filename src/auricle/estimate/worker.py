"""The process that measurements run in. It takes pickled calls on its input and answers them."""

import errno
import gc
import os
import pickle
import resource
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from auricle.errors import AuricleError, advice_on


def serve() -> None:
    """Answer until the input ends: first with the `Rig`, and then with each call's outcome."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a user's network may print

    def answer(*outcome: Any) -> None:
        pickle.dump(outcome, answers)
        answers.flush()

    gc.set_threshold(100_000)  # as in a job
    launched, *options = pickle.load(sys.stdin.buffer)
    for module in ("auricle.runtime.runner", "auricle.data.image_set"):
        import_module(module)
    plain_start = time.time() - launched
    for module in ("auricle.studies.embedding", "auricle.models.vit"):
        import_module(module)
    from auricle.estimate.rig import set_up

    try:
        rig = set_up(*options, launched=launched, plain_start=plain_start)
    except AuricleError as error:
        return answer("mistake", str(error))
    if rig.device.type == "cpu":
        _limit_memory(rig.free_bytes)
    answer("done", rig)
    with suppress(EOFError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            answer(*outcome_of(function, rig, *arguments))
            rig.tidy()


def outcome_of(function: Any, *arguments: Any) -> tuple[str, Any]:
    """`done` with a call's result, or `mistake`, `memory` or `failed` with a message."""
    try:
        return "done", function(*arguments)
    except AuricleError as error:
        return "mistake", str(error)
    except Exception as error:  # one network's fault is no reason to say nothing of the others
        is_refused = os.strerror(errno.ENOMEM) in str(error)  # as a file's mapping may be
        advice = advice_on(MemoryError() if is_refused else error) or ""
        if "out of memory" in advice:
            return "memory", advice
        return "failed", f"{type(error).__name__}: {str(error)[:200]}"


def _limit_memory(free_bytes: float) -> None:
    """So that too large a batch is refused, before the system swaps or kills another program."""
    if (usage := Path("/proc/self/statm")).exists():
        used = int(usage.read_text().split()[5]) * resource.getpagesize()
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        wanted = used + int(free_bytes)
        if soft == resource.RLIM_INFINITY or wanted < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (wanted, hard))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        serve()
