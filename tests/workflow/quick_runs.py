"""The real workflow under the real Snakemake, in a second or two a run.

A server imports the libraries once and forks for each run, and a run executes its jobs' scripts in
its own process. A run can be made to die or to fail at the nth rename, which is how every file of
the store comes into being.
"""

import gc
import json
import os
import runpy
import subprocess
import sys
import threading
from dataclasses import dataclass
from itertools import count
from pathlib import Path

KILLED = 137


@dataclass
class Outcome:
    status: int
    said: str
    trained: list[str]  # the content ids of the trainings that it completed


class QuickRuns:
    def __init__(self, root):
        self._snakefile = root / "Snakefile"
        self._server = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ
            | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(root / "src"), "AURICLE_COLD_STARTS": "1"},
        )

    def close(self):
        self._server.communicate()

    def __call__(self, folder, *arguments, die_at=None, fail_at=None, snakefile=None):
        """Run the folder's auricle.yaml."""
        options = [
            "-s",
            str(snakefile or self._snakefile),
            "-c1",
            "--scheduler",
            "greedy",
            "--latency-wait",
            "0",
        ]
        options += ["--configfile", "auricle.yaml"]
        (folder / "trained.log").write_text("")
        request = [str(folder), [*arguments, *options], die_at, fail_at]
        print(json.dumps(request), file=self._server.stdin, flush=True)
        status = int(self._server.stdout.readline())
        trained = (folder / "trained.log").read_text().split()
        return Outcome(status, (folder / "run.log").read_text(), trained)


def _execute_here(script, name, edit=False):
    try:
        runpy.run_path(name, run_name="__main__")
    except SystemExit as error:
        raise subprocess.CalledProcessError(error.code, name) from None
    finally:
        sys.path[:] = dict.fromkeys(sys.path)  # each script's preamble doubles it


def _break_at(die_at, fail_at):
    rename, calls = os.replace, count(1)

    def replace(source, target):
        number = next(calls) if "results/" in str(target) else None
        if number and number == fail_at:
            raise OSError(28, "No space left on device")
        if number and number == die_at:
            os._exit(KILLED)
        rename(source, target)
        if Path(target).parent.name == "kept" and not _is_shard_or_link(target):
            with Path("trained.log").open("a") as log:
                print(Path(target).name, file=log)
        if number and -number == die_at:
            os._exit(KILLED)

    os.replace = replace


def _is_shard_or_link(folder):
    """A migration links its models in the main thread."""
    is_model = Path(folder, "model.json").exists()
    return not is_model or threading.current_thread() is threading.main_thread()


def _run(folder, arguments, die_at, fail_at):
    os.chdir(folder)
    log = os.open("run.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    for stream in (1, 2):
        os.dup2(log, stream)
    _break_at(die_at, fail_at)
    sys.argv = ["snakemake", *arguments]
    status = 1
    try:
        snakemake.cli.main(arguments)
    except SystemExit as error:
        status = error.code or 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
    sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    import snakemake.cli
    import snakemake.script
    import snakemake.workflow
    import torch._dynamo  # noqa: F401, which an optimiser loads

    import auricle.report.outputs
    import auricle.runtime.runner
    import auricle.store.migration
    import auricle.studies.embedding
    import auricle.studies.identification
    import auricle.studies.verification  # noqa: F401

    snakemake.script.PythonScript.execute_script = _execute_here
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            _run(*json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
