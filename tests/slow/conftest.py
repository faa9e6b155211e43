import shutil
import subprocess

import pytest


def pytest_addoption(parser):
    parser.addoption("--demo", action="store_true", help="Run the demo, not a small config.")


@pytest.fixture
def run(tmp_path):
    def checked(*command, **options):
        done = subprocess.run(
            command,
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )
        assert done.returncode == 0, done.stdout[-6000:]
        return done.stdout

    return checked


@pytest.fixture
def small_config(root, tmp_path):
    """Puts two short trainings into the test's folder, as its auricle.yaml."""

    def put():
        shutil.copy(root / "tests/workflow/slow_network.py", tmp_path)
        shutil.copy(root / "tests/workflow/slow.yaml", tmp_path / "auricle.yaml")

    return put
