"""Each tool's first losses in bfloat16, against those in single precision."""

import pandas as pd
import pytest

from auricle.config.accessory_tools import EarDiffusion, FastMasker, GivenAccessoryMasks, Yolo
from auricle.config.recipes import Optimization
from auricle.deocclusion.ear_diffusion import fit_ear_diffusion
from auricle.deocclusion.fast_masker import fit_fast_masker
from auricle.deocclusion.lessons import Material
from auricle.deocclusion.yolo import fit_yolo

LEARNER = {"fit_on": ["any"], "teacher": "any", "ears": "any", "composites": 16, "canvas": (64, 64)}
TOOLS = [
    (Yolo(kind="yolo", **LEARNER), fit_yolo),
    (
        FastMasker(kind="fast_masker", model="timm:test_resnet", pretrained=False, **LEARNER),
        fit_fast_masker,
    ),
    (
        EarDiffusion(
            kind="ear_diffusion", fit_on=["any"], bare_by="any", canvas=(16, 24), width=16
        ),
        lambda tool, material, out, device: fit_ear_diffusion(
            tool, material.samples, out, device=device
        ),
    ),
]


@pytest.mark.parametrize(("tool", "fit"), TOOLS, ids=[tool.kind for tool, _ in TOOLS])
def test_a_tool_trains_alike(tool, fit, bfloat16, bare_sets, cpu, tmp_path):
    teacher = GivenAccessoryMasks(kind="given_accessory_masks")
    material, losses = Material([teacher], *([each] for each in bare_sets)), []
    for mixed in (False, True):
        training = Optimization(epochs=2, batch_size=16, learning_rate=1e-4, mixed_precision=mixed)
        out = tmp_path / str(mixed)
        fit(tool.model_copy(update={"training": training}), material, out, device=cpu)
        losses.append(pd.read_csv(out / "curve.csv")["loss"].iloc[-1])
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], rel=0.1)
