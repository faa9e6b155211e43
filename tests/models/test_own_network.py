"""Networks as other libraries build them either work as a user's own, or are refused plainly."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
import timm
import torch
from torch import nn
from torchvision import models

from auricle.errors import AuricleError
from auricle.models import build_model
from auricle.studies.gradcam import heat_maps


def pooled(**attributes):
    network = nn.Sequential(nn.LazyConv2d(4, 3), nn.ReLU(inplace=True), nn.AdaptiveAvgPool2d(1))
    vars(network).update(attributes)
    return network


@pytest.fixture
def build(monkeypatch):
    def own(function, canvas=None):
        monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(build=function))
        torch.manual_seed(0)
        return build_model("mine:build", 2, canvas)

    return own


@pytest.mark.parametrize(
    "function",
    [
        pytest.param(lambda: models.googlenet(init_weights=False), id="side heads in training"),
        pytest.param(lambda: models.regnet_y_400mf(), id="squeeze and excitation"),
        pytest.param(lambda: timm.create_model("mobilenetv3_small_050"), id="a pooled convolution"),
        pytest.param(lambda: timm.create_model("test_resnet").half(), id="half precision"),
        pytest.param(pooled, id="lazy and not flattened"),
    ],
)
def test_it_trains_and_shows_where_it_looks(build, function):
    model = build(function, (64, 96))
    images = torch.randn(4, 3, 96, 64)
    model.train()(images).sum().backward()
    assert next(model.backbone.parameters()).grad.any()
    for layer in model.modules():  # or fresh statistics would let no image through
        layer.momentum = 1.0
    model(images)
    assert heat_maps(model.eval(), images, np.array([0, 1, 0, 1])).std((1, 2)).max() > 0.05


@pytest.mark.parametrize(
    ("size", "canvas"), [(40, (40, 40)), ([48, 32], (32, 48)), (torch.Size([3, 48, 32]), (32, 48))]
)
def test_its_input_size_and_statistics_may_be_spelled_in_the_usual_ways(build, size, canvas):
    statistics = {"pixel_mean": torch.full((3, 1, 1), 0.5), "pixel_std": 0.25}
    model = build(lambda: pooled(input_size=size, **statistics))
    assert (model.canvas, model.pixel_mean, model.pixel_std) == (canvas, (0.5,) * 3, (0.25,) * 3)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (models.ResNet, "can't be called without arguments"),
        (nn.Flatten(), "must be a function or class"),
        (lambda: pooled().state_dict(), "must be a function or class"),
        (lambda: timm.create_model("test_resnet", features_only=True), "with list. Wrap it"),
        (lambda: nn.Conv2d(3, 4, 3), r"with \(2, 4, 110, 110\). Wrap it"),
        (lambda: timm.create_model("vit_tiny_patch16_224", depth=1), "can't take a batch"),
        (lambda: nn.Bilinear(3, 3, 3), "can't take a batch"),
        (lambda: pooled(input_size="large"), "Set a `canvas`"),
    ],
)
def test_what_cannot_work_is_refused_with_a_remedy(build, function, message):
    with pytest.raises(AuricleError, match=message):
        build(function)


def test_grad_cam_refuses_a_network_without_places(build):
    model = build(lambda: nn.Sequential(nn.Flatten(), nn.LazyLinear(4)), (8, 8))
    with pytest.raises(AuricleError, match="Take it out of `gradcam`"):
        heat_maps(model, torch.randn(1, 3, 8, 8), np.array([0]))
