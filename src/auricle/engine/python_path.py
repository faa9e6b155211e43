"""Running from a Python whose path has a space in it."""

import shlex
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from auricle.engine.patching import require


@cache
def quote_python() -> None:
    """Have Snakemake quote the path of Python, which it puts into jobs' commands as it is."""
    if shlex.quote(sys.executable) == sys.executable:
        return
    from snakemake.script import PythonScript
    from snakemake_interface_executor_plugins.executors.real import RealExecutor

    require(PythonScript, "_execute_cmd")
    require(RealExecutor, "get_python_executable")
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
