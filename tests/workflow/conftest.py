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
    done = snakemake(folder, "--max-threads", "1")
    assert done.returncode == 0, done.stdout[-6000:]
    assert done.stdout.splitlines()[-1] == "Report: results/tiny/report.html"
    return folder


@pytest.fixture(scope="session")
def quick_run(root):
    with closing(QuickRuns(root)) as runs:
        yield runs
