import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from auricle.cli.main import main
from auricle.config.datasets import Synthesis
from auricle.data.image_set import ImageSet
from auricle.data.ingest import clean, decode_shard, index_dataset
from auricle.data.synthetic.dataset import write_dataset
from auricle.errors import AuricleError
from auricle.versions import why_no_bfloat16_training

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all-pairs", action="store_true", help="Train every pair of settings.")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def ami():
    folder = ROOT.parent / "shared/data/ami"
    for candidate in (ROOT / "data/ami", folder):
        if candidate.is_dir():
            return candidate
    pytest.skip("needs the real AMI database in data/ami")


@pytest.fixture(scope="session")
def ingest(tmp_path_factory):
    """The way from a dataset's files to its raw image set."""

    def run(location, layout, shards=1, max_side=512, **cleaning):
        work = tmp_path_factory.mktemp("ingest")
        index_dataset(location, work / "index", layout)
        decoded = [
            decode_shard(
                work / "index", location, work / str(n), max_side=max_side, shard=(n, shards)
            )
            for n in range(shards)
        ]
        return clean(work / "index", decoded, work / "raw", **cleaning)

    return run


@pytest.fixture(scope="session")
def synthetic_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    write_dataset(Synthesis(subjects=6, pictures=8, size=(64, 88), accessory_rate=0), folder)
    return folder


@pytest.fixture(scope="session")
def ears(ingest, synthetic_folder) -> ImageSet:
    return ingest(synthetic_folder, "synthetic")


@pytest.fixture
def noise():
    rng = np.random.default_rng(0)
    return lambda height=12, width=8: rng.integers(0, 256, (height, width, 3), np.uint8)


@pytest.fixture(scope="session")
def cpu():
    import torch

    return torch.device("cpu")


@pytest.fixture
def bfloat16(monkeypatch):
    """PyTorch emulates it on a processor that has none."""
    import torch

    if obstacle := why_no_bfloat16_training(torch.__version__):
        pytest.skip(obstacle)
    monkeypatch.setattr("auricle.training.precision.has_fast_bfloat16", lambda: True)


@pytest.fixture(scope="session")
def small_weights(tmp_path_factory):
    """A folder of random weights for timm's smallest ResNet, `timm:test_resnet`."""
    import timm
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("weights")
    save_file(timm.create_model("test_resnet").state_dict(), folder / "weights.safetensors")
    return folder


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    """Real pretrained weights by their repository's name."""
    from auricle.data.download.weights import fetch_weights, why_unavailable

    def fetch(repository):
        if obstacle := why_unavailable(f"hub:{repository}"):
            pytest.skip(f"needs {repository}: {obstacle}")
        try:
            fetch_weights(f"hub:{repository}", folder := tmp_path_factory.mktemp("hub"))
        except AuricleError as error:
            # The hub may answer and then refuse. tests/data/test_hub.py covers the download itself.
            if not re.search(r"\(status \d+\)", str(error)):
                raise
            pytest.skip(str(error))
        return folder

    return fetch


@pytest.fixture
def settings_of():
    """A shipped config as plain data, to be changed by a test. `wide` is a released demo, which
    has more kinds of experiments than today's."""
    import yaml

    files = {"wide": "tests/plan/released/config.yaml"}
    return lambda name: yaml.safe_load((ROOT / files.get(name, f"config/{name}.yaml")).read_bytes())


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
