import numpy as np
import pytest
import torch
from PIL import Image

from auricle.config.tools import GivenMasks, Sam2, Student
from auricle.data.image_set import copy_images, rows_of, write_image_set
from auricle.data.synthetic import render_ear
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.tools.ears.student import fit_student
from auricle.tools.interface import annotate_shard
from auricle.tools.masks import iou
from auricle.tools.registry import load_tool

GIVEN = GivenMasks(kind="given_masks")
STUDENT = Student(
    kind="student",
    fit_on=["ears"],
    model="timm:test_resnet",
    pretrained=False,
    canvas=(48, 64),
    training={"epochs": 30, "batch_size": 12, "optimizer": "adamw", "learning_rate": 0.005},
)


@pytest.fixture
def truth(ears, synthetic_folder, tmp_path):
    return annotate_shard(load_tool(GIVEN, synthetic_folder), ears, tmp_path / "truth")


def test_a_student_passes_over_bad_lessons_and_masks_new_people(ears, truth, cpu, tmp_path):
    sample = copy_images(ears, ears.manifest[:32], tmp_path / "sample")
    training_samples = [(row, truth[row["id"]]) for row in rows_of(truth.manifest[:32])]
    training_samples[0][0]["confidence"], training_samples[1][0]["status"] = 0.1, "implausible_mask"
    fit_student(
        STUDENT,
        [sample],
        [write_image_set(tmp_path / "lessons", training_samples)],
        tmp_path,
        device=cpu,
    )
    assert read_json(tmp_path / "lessons.json") == {"offered": 32, "kept": 30}
    found = annotate_shard(load_tool(STUDENT, tmp_path, cpu), ears, tmp_path / "found", (2, 3))
    assert found.ids == ears.ids[32:]
    assert np.mean([iou(found[name] > 0, truth[name] > 0) for name in found.ids]) > 0.72


def test_a_teacher_that_fails_stops_the_fit(ears, truth, cpu, tmp_path):
    unsure = [(row | {"confidence": 0.1}, truth[row["id"]]) for row in rows_of(truth.manifest)]
    with pytest.raises(AuricleError, match="Only 0 of the teacher's 48"):
        fit_student(STUDENT, [ears], [write_image_set(tmp_path, unsure)], tmp_path, device=cpu)


def test_given_masks_of_any_size_and_level(noise, tmp_path):
    mask = np.zeros((20, 10), np.uint8)
    mask[4:16, 2:8] = 1
    Image.fromarray(mask).save(tmp_path / "mask.png")
    annotate = load_tool(GIVEN, tmp_path)
    given, absent = annotate([{"ear_mask": "mask.png"}, {"ear_mask": ""}], [noise(40, 20)] * 2)
    assert np.array_equal(given.mask, mask.repeat(2, 0).repeat(2, 1))
    assert absent.attributes["status"] == "empty_mask"
    with pytest.raises(AuricleError, match=r"The mask of a\.jpg.*no such file"):
        annotate([{"id": "a.jpg", "ear_mask": "gone.png"}], [noise()])


def test_sam2_finds_a_synthetic_ear(hub, cpu):
    ear = render_ear(1, 0, "left", accessory_rate=0)
    annotate = load_tool(Sam2(kind="sam2"), hub("facebook/sam2.1-hiera-tiny"), cpu)
    ((attributes, mask),) = annotate([{}], [ear.pixels])
    assert attributes["status"] == "ok"
    assert iou(mask > 0, ear.ear_mask) > 0.85


def test_metas_checkpoints_load_through_their_package(noise, cpu, tmp_path):
    """Random weights, so only shapes can be checked."""
    build = pytest.importorskip("sam2.build_sam", reason="needs Meta's sam2 package")
    architecture = "configs/sam2.1/sam2.1_hiera_t.yaml"
    model = build.build_sam2(architecture, device="cpu")
    torch.save({"model": model.state_dict()}, tmp_path / "random.pt")
    tool = Sam2(kind="sam2", weights="random.pt", architecture=architecture)
    ((attributes, mask),) = load_tool(tool, tmp_path, cpu)([{}], [noise(50, 30)])
    assert mask.shape == (50, 30)
    assert 0 <= attributes["confidence"] <= 1
