"""An exported model and `prepare` on the pretend GPU, which they find by themselves."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image

import auricle
from auricle.files import write_json
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import save_model
from auricle.models.segmenter import Segmenter
from auricle.recognizer.card import CARD, CARD_FORMAT, ModelCard, network_place, read_card
from auricle.recognizer.preparing import prepare_images

MODEL = "timm:test_resnet"
CHAIN = {
    "condition": "restored",
    "max_side": 64,
    "steps": [{"step": "align", "mask": "ears"}, {"step": "opencv", "mask": "accessories"}],
    "tools": {
        "ears": {"kind": "student", "fit_on": "any"},
        "accessories": {"kind": "fast_masker", "fit_on": "any", "teacher": "any", "ears": "ears"},
        "sides": {"kind": "side_network", "fit_on": "any"},
    },
    "side_tool": "sides",
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """An ensemble of two untrained networks, behind a chain of untrained tools."""
    folder = tmp_path_factory.mktemp("exported")
    torch.manual_seed(0)
    for place in ["tools/ears", "tools/accessories", "tools/sides", *map(network_place, (0, 1))]:
        classes = ["left"] if place == "tools/sides" else []
        network = build_model(MODEL, len(classes), (32, 48))
        if place in ("tools/ears", "tools/accessories"):
            network = Segmenter(network)
        save_model(folder / place, network, MODEL, classes, stretched_for(network))
    card = ModelCard(
        format_version=CARD_FORMAT,
        auricle=auricle.__version__,
        name="any",
        about={},
        networks=[{"condition": "restored", "weight": weight} for weight in (1, 2)],
        chains=[CHAIN],
        protocol=None,
        thresholds=[],
    )
    write_json(folder / CARD, card.model_dump(mode="json", by_alias=True))
    return folder


def test_an_exported_model_answers_as_on_the_cpu(exported, gpu, ears):
    first, second = images = [ears[each] for each in ears.ids[::24]]
    on_gpu, on_cpu = auricle.load(exported), auricle.load(exported, "cpu")
    with gpu.computing():
        assert on_gpu.embed(images) == pytest.approx(on_cpu.embed(images), abs=1e-4)
    assert on_gpu.verify(first, second)["sides"] == on_cpu.verify(first, second)["sides"]
    assert on_gpu.identify({"a": first, "b": second}, second, threshold=0)["subject"] == "b"


def test_prepare_writes_what_the_cpu_writes(exported, gpu, ears, tmp_path, monkeypatch):
    card, folders = read_card(shutil.copytree(exported, tmp_path / "stored"))
    for folder in folders.values():
        write_json(folder / "job.json", {})
    run = SimpleNamespace(chain=lambda _: (card.chains[0], folders))  # a real one takes minutes
    monkeypatch.setattr("auricle.recognizer.preparing.FinishedRun", lambda _: run)
    (tmp_path / "in").mkdir()
    Image.fromarray(ears[ears.ids[0]]).save(tmp_path / "in/ear.png")

    def prepared(device):
        prepare_images(tmp_path, tmp_path / "in", tmp_path / device, "restored", device)
        return np.asarray(Image.open(tmp_path / device / "ear.png"))

    with gpu.computing():
        assert np.array_equal(prepared("auto"), prepared("cpu"))
