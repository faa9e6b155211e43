import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from auricle.runtime.caches import writable_caches

CONFIG = """\
version: 1
name: t
datasets: {d: {layout: folders, path: ears}}
experiments: {e: {study: preparation, datasets: d}}
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("XDG_CACHE_HOME", "MPLCONFIGDIR", "HF_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_caches_stay_in_a_home_that_can_be_written(home, tmp_path):
    home.mkdir()
    assert writable_caches(tmp_path) == {}


def test_weights_in_a_read_only_home_stay_in_use(home, tmp_path):
    (home / ".cache/huggingface/hub").mkdir(parents=True)
    (home / ".cache/snakemake").touch()  # stops root too, unlike a mode
    moved = writable_caches(tmp_path / "study")
    assert moved["HF_HOME"] == str(home / ".cache/huggingface")
    assert Path(moved["XDG_CACHE_HOME"]).is_relative_to(tmp_path / "study")


def test_a_job_runs_with_a_space_in_pythons_path_no_home_and_a_utf_16_config(home, tmp_path, noise):
    home.touch()
    (installed := tmp_path / "Zoë's projects").symlink_to(sys.prefix)
    (tmp_path / "auricle.yaml").write_text(CONFIG, encoding="utf-16")
    (tmp_path / "ears/ann").mkdir(parents=True)
    Image.fromarray(noise()).save(tmp_path / "ears/ann/1.png")
    python = installed / os.path.relpath(sys.executable, sys.prefix)
    call = [python, "-m", "auricle", "run", "--cores", "1", "--until", "index"]
    done = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert list(tmp_path.glob("results/store/index/*/files.parquet"))
