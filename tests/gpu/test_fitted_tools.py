"""Fitting each tool on the pretend GPU, in both precisions where it trains, and using it there."""

import numpy as np
import pandas as pd
import pytest
import torch

from auricle.config.accessory_tools import EarDiffusion, FastMasker, GivenAccessoryMasks, Yolo
from auricle.config.conditions import Diffusion
from auricle.config.tools import MirrorProbe, SideNetwork, Student
from auricle.data.image_set import copy_images
from auricle.models import build_model
from auricle.models.preprocessing import stretched_for
from auricle.models.saving import save_model
from auricle.tools.accessories.annotations import boxes_of
from auricle.tools.accessories.ear_diffusion import fit_ear_diffusion, load_ear_diffusion
from auricle.tools.accessories.fast_masker import fit_fast_masker
from auricle.tools.accessories.inpainting import inpaint
from auricle.tools.accessories.samples import TeacherData
from auricle.tools.accessories.yolo import fit_yolo
from auricle.tools.registry import fit_tool, load_tool

MODEL = "timm:test_resnet"
SMALL = {"fit_on": ["any"], "model": MODEL, "canvas": (32, 48)}
LEARNER = {"teacher": "any", "ears": "any", "composites": 4}


@pytest.fixture(params=[torch.float32, torch.float16], ids=str)
def kind(request):
    return request.param


@pytest.fixture
def training(kind):
    mixed = kind == torch.float16
    return {"epochs": 1, "batch_size": 8, "optimizer": "adamw", "mixed_precision": mixed}


@pytest.fixture
def teacher_data(unoccluded):
    teacher = GivenAccessoryMasks(kind="given_accessory_masks")
    return TeacherData([teacher], *([each] for each in unoccluded))


@pytest.fixture
def annotate(gpu, unoccluded, tmp_path):
    """What the tool that was fitted into `tmp_path` finds in an ear and in its mirror."""

    def run(tool):
        ear = unoccluded[0]["0"]
        with gpu.computing():
            return load_tool(tool, tmp_path, gpu.device)([{}, {}], [ear, np.fliplr(ear).copy()])

    return run


def test_mirror_probe(gpu, ears, unoccluded, annotate, small_weights, tmp_path):
    tool = MirrorProbe(kind="mirror_probe", stage=1, **SMALL)
    unknown = copy_images(ears, ears.manifest[:4].drop(columns="side"), tmp_path / "unknown")
    with gpu.computing():
        samples = [unoccluded[0], unknown]
        fit_tool(tool, tmp_path, samples=samples, device=gpu.device, weights=small_weights)
    assert [each.attributes["side"] for each in annotate(tool)] == ["right", "left"]


def test_side_network(gpu, kind, training, unoccluded, annotate, tmp_path):
    tool = SideNetwork(kind="side_network", training=training, **SMALL)
    with gpu.computing(kind):
        fit_tool(tool, tmp_path, samples=unoccluded[:1], device=gpu.device)
    assert {each.attributes["side"] for each in annotate(tool)} == {"right", "left"}


def test_student(gpu, kind, training, unoccluded, annotate, tmp_path):
    tool = Student(kind="student", pretrained=False, training=training, **SMALL)
    with gpu.computing(kind):
        fit_tool(tool, tmp_path, samples=unoccluded[:1], labels=unoccluded[2:], device=gpu.device)
    assert annotate(tool)[0].mask.shape == (88, 64)


def test_fast_masker(gpu, kind, training, teacher_data, annotate, tmp_path):
    tool = FastMasker(kind="fast_masker", pretrained=False, training=training, **SMALL, **LEARNER)
    with gpu.computing(kind):
        fit_fast_masker(tool, teacher_data, tmp_path, device=gpu.device)
    assert annotate(tool)[0].mask.shape == (88, 64)


def test_yolo(gpu, kind, training, teacher_data, annotate, tmp_path):
    training |= {"learning_rate": 1e-4}
    tool = Yolo(kind="yolo", fit_on=["any"], canvas=(64, 64), training=training, **LEARNER)
    with gpu.computing(kind):
        fit_yolo(tool, teacher_data, tmp_path, device=gpu.device)
    boxes = boxes_of(annotate(tool)[0].attributes)
    assert len(boxes)
    assert ((boxes >= 0) & (boxes <= 1)).all()


@pytest.mark.parametrize(
    "identity", [None, {"model": MODEL, "recipe": "any"}], ids=["plain", "identity loss"]
)
def test_ear_diffusion(gpu, kind, training, identity, unoccluded, tmp_path):
    small = {"fit_on": ["any"], "bare_by": "any", "canvas": (16, 24), "width": 8}
    tool = EarDiffusion(kind="ear_diffusion", training=training, identity=identity, **small)
    network, identity_network = build_model(MODEL, 0, (32, 32)), identity and tmp_path / "identity"
    save_model(tmp_path / "identity", network, MODEL, [], stretched_for(network))
    with gpu.computing(kind):
        fit_ear_diffusion(
            tool, unoccluded[:1], tmp_path, device=gpu.device, identity_network=identity_network
        )
    assert ("identity" in pd.read_csv(tmp_path / "curve.csv")) == bool(identity)

    ear, mask = unoccluded[0]["0"], np.pad(np.ones((28, 24), bool), [(30, 30), (20, 20)])
    step = Diffusion(step="diffusion", mask="any", model="any", steps=2)
    with gpu.computing():
        filled = inpaint(load_ear_diffusion(step, tmp_path, gpu.device), ear, mask)
    assert (filled != ear)[mask].any()
