import subprocess
import sys

import pytest
from PIL import Image

from auricle.cli.main import main


@pytest.fixture
def work(tmp_path, monkeypatch):
    """An empty current folder."""
    (folder := tmp_path / "my work").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)
    return folder


@pytest.fixture
def command(work, monkeypatch, capsys):
    """The `auricle` command, in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["auricle", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def images(tmp_path, noise):
    """Write different images under these names, and give their folder."""

    def write(*names, size=(12, 8)):
        folder = tmp_path / "ears #1: {Zoë's}"
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(noise(*size)).save(folder / name, "BMP")
        return folder

    return write
