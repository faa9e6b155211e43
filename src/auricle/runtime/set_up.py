"""What Snakemake needs to run from a path with a space in it, or with a read-only home."""

import os
import shlex
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

CACHE = Path(".snakemake/auricle/cache")


def writable_caches(folder: Path) -> dict[str, str]:
    """Environment variables that move the caches into `folder`, if theirs can't be written.

    The run's folder is one that a cluster's nodes see too, which a temporary folder is not.
    """
    home = Path(os.path.expanduser("~"))  # noqa: PTH111, as pathlib's fails for a nameless user
    usual = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    if usual.is_absolute() and _can_write(usual / "snakemake/source-cache"):
        return {}
    moved = {"XDG_CACHE_HOME": folder / CACHE}
    if not _can_write(home / ".config/matplotlib"):
        moved["MPLCONFIGDIR"] = Path(os.environ.get("MPLCONFIGDIR", folder / CACHE / "matplotlib"))
    if os.access(usual / "huggingface/hub", os.R_OK):  # weights that came with an image stay in use
        moved["HF_HOME"] = Path(os.environ.get("HF_HOME", usual / "huggingface"))
    return {name: str(path) for name, path in moved.items()}


def _can_write(folder: Path) -> bool:
    """Whether the folder can be written to, or else be made."""
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


@cache
def quote_python() -> None:
    """Have Snakemake quote the path of Python, which it puts into jobs' commands as it is."""
    if shlex.quote(sys.executable) == sys.executable:
        return
    from snakemake.script import PythonScript
    from snakemake_interface_executor_plugins.executors.real import RealExecutor

    execute = PythonScript._execute_cmd

    def execute_quoted(script: Any, command: str, **values: Any) -> Any:
        return execute(script, command.replace("{py_exec}", "{py_exec:q}"), **values)

    PythonScript._execute_cmd = execute_quoted
    for executor in set(_descendants(RealExecutor)):
        if plain := vars(executor).get("get_python_executable"):
            executor.get_python_executable = lambda self, plain=plain: _quoted(plain(self))


def _quoted(python: str) -> str:
    return shlex.quote(python) if python == sys.executable else python


def _descendants(parent: Any) -> Iterator[Any]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)
