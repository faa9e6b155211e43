"""Each tool's first losses in bfloat16, against those in single precision."""

import pandas as pd
import pytest

from auricle.config.accessory_tools import EarDiffusion, FastMasker, GivenAccessoryMasks, Yolo
from auricle.config.recipes import Optimization
from auricle.tools.accessories.ear_diffusion import fit_ear_diffusion
from auricle.tools.accessories.fast_masker import fit_fast_masker
from auricle.tools.accessories.samples import TeacherData
from auricle.tools.accessories.yolo import fit_yolo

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
        lambda tool, teacher_data, out, device: fit_ear_diffusion(
            tool, teacher_data.samples, out, device=device
        ),
    ),
]


@pytest.mark.parametrize(("tool", "fit"), TOOLS, ids=[tool.kind for tool, _ in TOOLS])
def test_a_tool_trains_alike(tool, fit, bfloat16, unoccluded_sets, cpu, tmp_path):
    teacher = GivenAccessoryMasks(kind="given_accessory_masks")
    teacher_data, losses = TeacherData([teacher], *([each] for each in unoccluded_sets)), []
    for mixed in (False, True):
        training = Optimization(epochs=2, batch_size=16, learning_rate=1e-4, mixed_precision=mixed)
        out = tmp_path / str(mixed)
        fit(tool.model_copy(update={"training": training}), teacher_data, out, device=cpu)
        losses.append(pd.read_csv(out / "curve.csv")["loss"].iloc[-1])
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], rel=0.1)
