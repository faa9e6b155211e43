"""A process that imports the jobs' libraries once, and forks for each job.

Its one argument is the descriptor of its end of a connection. It computes nothing itself, since a
fork would lose the libraries' threads.
"""

import ast
import gc
import multiprocessing
import os
import runpy
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any


def serve(connection: Connection) -> None:
    """Answer each request `(number, script, modules)` with `(number, status)`, until None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the jobs hear it, and Snakemake hears of them
    gc.disable()  # sweeping the libraries' objects is slow, and would copy their pages into a job
    running: dict[Any, tuple[int, BaseProcess]] = {}
    with suppress(EOFError, ConnectionError):
        while True:
            for ready in wait([connection, *running]):
                if ready is not connection:
                    number, job = running.pop(ready)
                    job.join()
                    connection.send((number, job.exitcode))
                    continue
                if (request := connection.recv()) is None:
                    return
                number, script, modules = request
                _prepare([*_imports(Path(script)), *modules])
                job = multiprocessing.get_context("fork").Process(
                    target=_run, args=(script, connection)
                )
                job.start()
                running[job.sentinel] = number, job


def _imports(script: Path) -> Iterator[str]:
    for node in ast.parse(script.read_bytes()).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def _prepare(modules: list[str]) -> None:
    for name in modules:
        with suppress(Exception):  # the job then meets the same error, and reports it
            import_module(name)
    import_module("auricle.runtime.runner").code_checksum()
    gc.freeze()


def _run(script: str, connection: Connection) -> None:
    connection.close()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.enable()
    sys.argv = [script]
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
    sys.stdout.flush()
    for unfinished in multiprocessing.active_children():
        unfinished.join()
    os._exit(0)  # tearing torch down takes a second
