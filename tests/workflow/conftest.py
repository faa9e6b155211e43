import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TINY = Path(__file__).with_name("tiny.yaml")


@pytest.fixture(scope="session")
def snakemake(root):
    def run(folder, *arguments, config=TINY):
        command = [sys.executable, "-m", "snakemake", "-s", root / "Snakefile", "-d", folder]
        command += [*arguments, "--cores", "2", *(["--configfile", config] if config else [])]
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
