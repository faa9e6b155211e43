import os
import subprocess
import sys
from itertools import product
from types import ModuleType

import numpy as np
import pytest
import torch
from torchvision.ops import box_iou

from auricle.config.accessory_tools import (
    FastMasker,
    GivenAccessoryBoxes,
    GivenAccessoryMasks,
    Yolo,
)
from auricle.config.recipes import Optimization
from auricle.data.image_set import write_image_set
from auricle.errors import AuricleError
from auricle.models.yolo import YoloNetwork
from auricle.tools.accessories.annotations import boxes_annotation, boxes_of
from auricle.tools.accessories.fast_masker import fit_fast_masker, masks_from_logits
from auricle.tools.accessories.samples import TeacherData, gather_samples
from auricle.tools.accessories.yolo import fit_yolo
from auricle.tools.masks import iou
from auricle.tools.registry import load_tool

NAMES = {"fit_on": ["any"], "teacher": "any", "ears": "any"}
BOXES = GivenAccessoryBoxes(kind="given_accessory_boxes")
MASKS = GivenAccessoryMasks(kind="given_accessory_masks")


def adamw(epochs, rate):
    return Optimization(
        epochs=epochs, batch_size=16, optimizer="adamw", learning_rate=rate, schedule="cosine"
    )


def with_boxes(folder, arrays, boxes):
    images = write_image_set(folder / "images", (({"id": str(n)}, p) for n, p in enumerate(arrays)))
    rows = (
        {"id": str(n)} | boxes_annotation(np.reshape(b, (-1, 5))).attributes
        for n, b in enumerate(boxes)
    )
    return TeacherData(
        [BOXES], [images], [write_image_set(folder / "boxes", ((r, None) for r in rows))], []
    )


def test_only_confident_boxes_and_clearly_bare_images_teach(noise, tmp_path):
    boxes = [[[0, 0, 0.3, 0.3, score]] for score in (0.9, 0.27, 0.2, 0.01)]
    teacher_data = with_boxes(tmp_path, [noise() for _ in boxes], boxes)
    training_samples, counts = gather_samples(
        Yolo(kind="yolo", composites=0, **NAMES), teacher_data, (32, 32)
    )
    assert [len(sample.boxes) for sample in training_samples] == [1, 0]
    assert counts == {"offered": 4, "adorned": 1, "bare": 1, "composites": 0}
    with pytest.raises(AuricleError, match="nothing to learn"):
        gather_samples(Yolo(kind="yolo", **NAMES), teacher_data, (32, 32))


def test_yolo_learns_users_boxes(cpu, tmp_path):
    rng = np.random.default_rng(0)
    corners = rng.integers(2, 40, (40, 2))
    images = rng.integers(60, 110, (40, 64, 64, 3), np.uint8)
    for image, (left, top) in zip(images, corners, strict=True):
        image[top : top + 20, left : left + 20] = 250
    boxes = np.hstack([corners / 64, (corners + 20) / 64, np.ones((40, 1))])
    tool = Yolo(kind="yolo", composites=0, canvas=(64, 64), training=adamw(35, 4e-3), **NAMES)
    fit_yolo(tool, with_boxes(tmp_path, images[:32], boxes[:32]), tmp_path / "out", device=cpu)
    found = load_tool(tool, tmp_path / "out", cpu)([{}] * 8, list(images[32:]))
    best = np.stack([boxes_of(answer.attributes)[0, :4] for answer in found])
    assert box_iou(torch.tensor(best), torch.tensor(boxes[32:, :4])).diagonal().mean() > 0.5


def test_yolo_starts_from_a_checkpoint_with_other_classes(tmp_path):
    ours = YoloNetwork("n", (32, 32))
    theirs = type(ours.detector)("yolov10n.yaml", nc=80, verbose=False)
    torch.save({"model": theirs.half()}, tmp_path / "yolov10n.pt")
    ours.load_backbone(tmp_path)
    assert torch.equal(next(ours.parameters()).half(), next(theirs.parameters()))
    with pytest.raises(AuricleError, match="check `size`"):
        YoloNetwork("s", (32, 32)).load_backbone(tmp_path)


@pytest.fixture
def offline(monkeypatch):
    """Whatever ultralytics would download or install lands in this list instead."""
    YoloNetwork("n", (32, 32))  # imports it with our settings
    asked = []

    def refuse(*arguments, **_):
        asked.append(arguments)
        raise RuntimeError("refused")

    for name in ("safe_download", "get_github_assets"):
        monkeypatch.setattr(f"ultralytics.utils.downloads.{name}", refuse)
    for name in ("run", "check_output"):
        monkeypatch.setattr(subprocess, name, refuse)
    return asked


def save_under_name(file, model, module, name):
    """Save a checkpoint that names the model's class as `module.name`, which is then gone."""
    model.__class__ = type(name, (type(model),), {"__module__": module.__name__})
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, module.__name__, module)
        patch.setattr(module, name, type(model), raising=False)
        torch.save({"model": model}, file)
    vars(module).pop(name, None)  # older versions of ultralytics' loader leave their aliases


@pytest.mark.parametrize("file", ["O'Neil/yolov10n.pt", "yolov5n.pt", "mine.pth"])
def test_yolo_starts_from_an_older_checkpoint(file, offline, tmp_path):
    ours, path = YoloNetwork("n", (32, 32)), tmp_path / file
    theirs = type(ours.detector)("yolov10n.yaml", nc=80, verbose=False)
    path.parent.mkdir(exist_ok=True)
    save_under_name(path, theirs, sys.modules["ultralytics.nn.tasks"], "YOLOv10DetectionModel")
    with pytest.raises(AttributeError, match="YOLOv10DetectionModel"):
        torch.load(path, weights_only=False)
    ours.load_backbone(path.parent)
    assert torch.equal(next(ours.parameters()), next(theirs.parameters()))
    assert offline == []


def test_a_bad_checkpoint_is_neither_fetched_again_nor_installed_for(offline, tmp_path):
    ours, file = YoloNetwork("n", (32, 32)), tmp_path / "yolov10n.pt"
    save_under_name(file, torch.nn.Identity(), ModuleType("absent_library"), "Model")
    with pytest.raises(AuricleError, match="types outside the supported"):
        ours.load_backbone(tmp_path)
    file.write_bytes(cut := file.read_bytes()[:100])
    with pytest.raises(AuricleError, match="not a checkpoint"):
        ours.load_backbone(tmp_path)
    assert file.read_bytes() == cut
    assert offline == []


def test_no_code_in_a_checkpoint_is_run(offline, tmp_path):
    class Program:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    ours = YoloNetwork("n", (32, 32))
    torch.save({"model": ours.detector, "extra": Program()}, tmp_path / "start.pt")
    with pytest.raises(AuricleError, match="not a checkpoint"):
        ours.load_backbone(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_the_loss_moves_to_the_head_that_predicts(unoccluded_sets, cpu, tmp_path, monkeypatch):
    weights, loss = [], YoloNetwork.loss

    def noting(model, *batch):
        weights.append(model.detector.criterion.o2o)
        return loss(model, *batch)

    monkeypatch.setattr(YoloNetwork, "loss", noting)
    tool = Yolo(kind="yolo", canvas=(32, 32), composites=4, training=adamw(3, 0.001), **NAMES)
    fit_yolo(
        tool, TeacherData([MASKS], *([each] for each in unoccluded_sets)), tmp_path, device=cpu
    )
    assert list(dict.fromkeys(weights)) == pytest.approx([0.2, 0.55, 0.9])


def test_ultralytics_sends_installs_writes_and_patches_nothing(tmp_path):
    program = """
import sys
from itertools import product
import torch
from PIL import Image
from auricle.models.yolo import YoloNetwork

def watch(event, arguments):
    is_pip = event == "subprocess.Popen" and "install" in str(arguments)
    if is_pip or event in ("socket.connect", "socket.getaddrinfo"):
        print(event, flush=True)
        raise RuntimeError(event)

before = Image.open, torch.save
sys.addaudithook(watch)
YoloNetwork("n", (32, 32)).loss(torch.rand(2, 3, 32, 32), torch.zeros(0, 4), torch.zeros(0))
assert (Image.open, torch.save) == before
"""
    home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    said = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | home
    )
    assert said == b""
    assert not [path for path in tmp_path.rglob("*") if "ltralytics" in path.name]


def test_the_fast_masker_learns_from_composites_alone(unoccluded_sets, worn, cpu, tmp_path):
    small = {"model": "timm:test_resnet", "pretrained": False, "canvas": (48, 64)}
    tool = FastMasker(kind="fast_masker", composites=400, training=adamw(8, 0.01), **small, **NAMES)
    fit_fast_masker(
        tool, TeacherData([MASKS], *([each] for each in unoccluded_sets)), tmp_path, device=cpu
    )
    found = load_tool(tool, tmp_path, cpu)([{}] * len(worn), [ear.pixels for ear in worn])
    ious = [iou(a.mask > 0, b.accessory_mask) for a, b in zip(found, worn, strict=True)]
    by_chance = [iou(a.mask > 0, b.accessory_mask) for a, b in product(found, worn)]
    assert np.mean(ious) > 2 * np.mean(by_chance)


def test_a_blob_counts_whole_if_its_peak_reaches_the_threshold():
    logits = np.full((32, 32), -8, np.float32)
    logits[4:10, 4:10] = logits[20:26, 20:26] = 1
    logits[6:8, 6:8] = 5
    tool = FastMasker(kind="fast_masker", threshold=0.9, working_size=32, **NAMES)
    found = masks_from_logits(tool, logits, (32, 32))
    assert found.mask.sum() == found.mask[4:10, 4:10].sum() == 36
    assert (
        found.attributes["confidence"]
        > 0.5
        > masks_from_logits(tool, logits - 4, (9, 9)).attributes["confidence"]
    )


def test_a_quicker_tool_cannot_call_bare_what_the_teacher_has_judged(noise, tmp_path):
    images = [noise(), noise()]
    taught = with_boxes(tmp_path / "a", images[:1], [[0, 0, 0.9, 0.9, 1]])
    picked = with_boxes(tmp_path / "b", images, [[], []])
    finders = [BOXES, BOXES.model_copy(update={"threshold": 0.1})]
    teacher_data = TeacherData(
        finders, [*taught.samples, *picked.samples], [*taught.labels, *picked.labels], []
    )
    training_samples, _ = gather_samples(
        Yolo(kind="yolo", composites=0, **NAMES), teacher_data, (32, 32)
    )
    assert [len(sample.boxes) for sample in training_samples] == [1, 0]
