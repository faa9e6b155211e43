"""Starting this machine's jobs from a process that has their libraries loaded already.

Importing torch takes longer than most jobs' work. Each job is still a process of its own.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from auricle.config.model_names import HUB_PREFIX, family_of, is_given
from auricle.engine.patching import require
from auricle.plan.jobs import Job, lineage
from auricle.runtime.installation import PACKAGE, workflow_folder

COLD_STARTS = "AURICLE_COLD_STARTS"  # set this variable to start a new Python for each job

# As Snakemake's shell sets them. The libraries read them once, so each setting has its own server.
_THREADS = [f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")]
_TEMPORARY = ("TMPDIR", "TMP", "TEMPDIR", "TEMP")
_FAMILIES = {"dinov2": "auricle.models.dinov2", "vgg": "auricle.models.vgg"}


class Server:
    """Snakemake's end of one fork server."""

    def __init__(self, environment: dict[str, str]) -> None:
        self._connection, theirs = multiprocessing.Pipe()
        start = f"import sys, runpy; sys.path.insert(0, {str(PACKAGE.parent)!r}); "
        start += "runpy.run_module('auricle.engine.fork_server', run_name='__main__')"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            env=os.environ | environment,
        )
        theirs.close()
        self._numbers, self._waiting = count(), dict[int, Future[int]]()
        self._lock, self.is_alive = threading.Lock(), True
        threading.Thread(target=self._listen, daemon=True).start()

    def run(self, script: str, modules: list[str]) -> int:
        """Run a script in a fork, once these modules are loaded, and give its exit status."""
        with self._lock:
            if not self.is_alive:
                return 1
            status = self._waiting[number := next(self._numbers)] = Future()
            with suppress(OSError):  # it has just died, which `_listen` is about to find
                self._connection.send((number, script, modules))
        return status.result()

    def stop(self) -> None:
        with self._lock, suppress(OSError):
            self._connection.send(None)
        self._process.wait()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, status = self._connection.recv()
                self._waiting.pop(number).set_result(status)
        with self._lock:
            self.is_alive = False
            for each in self._waiting.values():
                each.set_result(1)


@cache
def start_jobs_warm() -> None:
    """From now on, have Snakemake start auricle's scripts from fork servers where it can."""
    if sys.platform != "linux" or os.environ.get(COLD_STARTS):  # macOS's libraries can't fork
        return
    from snakemake.script import PythonScript

    require(PythonScript, "execute_script")
    start_cold, servers = PythonScript.execute_script, dict[tuple[Any, ...], Server]()
    lock = threading.Lock()

    def execute_script(script: Any, fname: str, edit: bool = False) -> None:
        if not _can_fork(script):
            return start_cold(script, fname, edit)
        key = threads, folder = str(script.threads), script.resources.get("tmpdir")
        with lock:
            if key not in servers or not servers[key].is_alive:
                temporary = dict.fromkeys(_TEMPORARY, folder) if folder else {}
                servers[key] = Server(dict.fromkeys(_THREADS, threads) | temporary)
                atexit.register(servers[key].stop)
        job = script.params.get("job")
        modules = list(_libraries(job)) if job and job.parents and job.kind.runs_network else []
        if status := servers[key].run(str(Path(fname).absolute()), modules):
            raise subprocess.CalledProcessError(status, str(script.local_path))

    PythonScript.execute_script = execute_script


def _can_fork(script: Any) -> bool:
    """Not in another environment, and not on a GPU, whose driver doesn't survive a fork."""
    from snakemake.shell import shell

    elsewhere = (script.conda_env, script.container_img, script.env_modules, script.shadow_dir)
    is_wrapped = script.bench_record or shell._process_prefix or shell._process_suffix
    is_on_gpu = script.resources.get("gpu") or script.resources.get("gpu_shares")
    if any(elsewhere) or is_wrapped or is_on_gpu or not script.is_local:
        return False
    return (
        Path(script.local_path).resolve().parent == workflow_folder().resolve() / "workflow/scripts"
    )


def _libraries(job: Job) -> Iterator[str]:
    """The slow imports that a job would make only when it builds its networks."""
    yield "auricle.models.timm_network"
    for each in lineage([job]):
        network = getattr(each.operation, "network", None)
        model = network[0] if network else each.settings.get("model")
        if model and not is_given(model) and family_of(model) in _FAMILIES:
            yield _FAMILIES[family_of(model)]
    if (getattr(job.operation, "weights_source", None) or "").startswith(HUB_PREFIX):
        yield "transformers.modeling_utils"
