"""An ear locator that learns given boxes, from its fit to its ONNX file."""

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from onnxruntime import InferenceSession
from PIL import Image
from torchvision.ops import box_iou

from auricle.files import read_json
from auricle.recognizer.export import export_detector
from auricle.recognizer.finished_run import FinishedRun
from auricle.tools.ears.boxes import EDGES
from auricle.tools.registry import load_tool


def photo(number):
    """A bright oval with a dark spot, on a dull wall. The spot tells the side."""
    rng = np.random.default_rng(number)
    pixels = rng.integers(60, 90, (150, 200, 3), np.uint8)
    x, y, side = rng.integers(40, 160), rng.integers(45, 105), ["left", "right"][number % 2]
    rows, columns = np.indices((150, 200))
    pixels[np.hypot((columns - x) / 20, (rows - y) / 32) < 1] = (240, 200, 170)
    pixels[np.hypot(columns - x + (9 if side == "left" else -9), rows - y) < 9] = 20
    return pixels, [x - 20, y - 32, x + 20, y + 32], side


@pytest.fixture(scope="module")
def results(quick_run, tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("heads"), []
    (folder / "heads").mkdir()
    for number in range(16):
        pixels, box, side = photo(number)
        Image.fromarray(pixels).save(folder / f"heads/{number}.png")
        rows.append([f"{number}.png", number // 2, side, *box])
    manifest = pd.DataFrame(rows, columns=["path", "subject", "side", *EDGES])
    manifest.to_csv(folder / "heads/manifest.csv", index=False)
    locator = {"kind": "ear_locator", "teacher": "truth", "fit_on": "heads", "threshold": 0.4}
    locator |= {"model": "timm:test_resnet", "pretrained": False, "canvas": [160, 160]}
    settings = {
        "version": 1,
        "name": "heads",
        "datasets": {"heads": {"layout": "manifest", "path": "heads"}},
        "tools": {
            "truth": {"kind": "given_boxes"},
            "locator": locator | {"training": {"epochs": 120, "learning_rate": 0.005}},
        },
        "conditions": {"located": {"step": "locate", "box": "locator"}},
        "experiments": {
            "look": {"study": "preparation", "datasets": "heads", "conditions": "located"}
        },
    }
    (folder / "auricle.yaml").write_text(yaml.safe_dump(settings))
    done = quick_run(folder, "tables")
    assert done.status == 0, done.said[-3000:]
    return folder / "results/heads"


@pytest.fixture(scope="module")
def locate(results, cpu):
    run = FinishedRun(results)
    tool = load_tool(run.config.tool("locator"), run.model_of("locator"), cpu)
    return lambda pixels: tool([{}], [pixels])[0].attributes


def test_it_finds_the_box_and_side_in_new_photos_and_nothing_on_a_wall(locate):
    for pixels, box, side in map(photo, range(100, 106)):
        found = locate(pixels)
        assert (found["status"], found["side"]) == ("ok", side)
        assert box_iou(torch.tensor([[found[e] for e in EDGES]]), torch.tensor([box])) > 0.6
    assert locate(np.full((150, 200, 3), 75, np.uint8))["status"] == "no_ear_found"


def test_its_onnx_file_gives_the_same_box(results, locate, tmp_path):
    export_detector(results, "locator", tmp_path)
    pixels = photo(101)[0]
    box, confidence, left = InferenceSession(tmp_path / "model.onnx").run(None, {"image": pixels})
    assert box[0] == pytest.approx([locate(pixels)[edge] for edge in EDGES], abs=0.5)
    assert confidence[0] > read_json(tmp_path / "detector.json")["threshold"]
    assert left[0] < 0.5
