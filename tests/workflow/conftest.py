import shutil
import subprocess
import sys
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from quick_runs import QuickRuns
from tiny_study import Study

TINY = Path(__file__).with_name("tiny.yaml")


@pytest.fixture
def address(tmp_path):
    (tmp_path / "served").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def snakemake(root):
    def run(folder, *arguments, config=TINY, cores=2):
        command = [sys.executable, "-m", "snakemake", "-s", root / "Snakefile", "-d", folder]
        command += [*arguments, *(["--cores", str(cores)] if cores else [])]
        command += ["--configfile", config] if config else []
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    return run


@pytest.fixture(scope="session")
def tiny_run(snakemake, small_weights, tmp_path_factory):
    """The folder in which the whole workflow has run."""
    folder = tmp_path_factory.mktemp("tiny run")
    shutil.copy(small_weights / "weights.safetensors", folder)
    # One thread each lets two jobs load their libraries at once.
    with pytest.MonkeyPatch.context() as patch:  # as from a notebook of another environment
        patch.setenv("MPLBACKEND", "module://matplotlib_inline.backend_inline")
        done = snakemake(folder, "--max-threads", "1")
    assert done.returncode == 0, done.stdout[-6000:]
    assert done.stdout.splitlines()[-1] == "Report: results/tiny/report.html"
    return folder


@pytest.fixture(scope="session")
def quick_run(root):
    with closing(QuickRuns(root)) as runs:
        yield runs


@pytest.fixture(scope="session")
def finished_study(quick_run, tmp_path_factory):
    finished = Study(tmp_path_factory.mktemp("study")).write()
    done = quick_run(finished.folder, "tables")
    assert (done.status, len(done.trained)) == (0, 2), done.said[-3000:]
    return finished


@pytest.fixture
def study(finished_study, tmp_path):
    """A copy of the tiny study after its first run."""
    return Study(shutil.copytree(finished_study.folder, tmp_path / "project"))
