import numpy as np
import pytest

from auricle.config.conditions import Align, Occlude
from auricle.data.image_set import write_image_set
from auricle.steps.registry import follow_mask, load_step
from auricle.studies.occlusion import grade_inpaintings, grade_masks
from auricle.tools.accessories.annotations import known_annotation
from auricle.tools.accessories.composites import add_accessory
from auricle.tools.accessories.designs import HELD_OUT, TRAINING
from auricle.tools.interface import mask_annotation
from auricle.tools.masks import iou


@pytest.mark.parametrize("seed", range(12))
def test_an_occlusion_covers_its_share_and_its_true_mask_is_exact(unoccluded_ear, seed):
    step = Occlude(step="occlude", mask="any", seed=seed)
    ear = mask_annotation(unoccluded_ear.ear_mask, 1)
    done, pixels = load_step(step)(unoccluded_ear.pixels, ear)
    truth = follow_mask(step, unoccluded_ear.pixels, [ear], np.zeros_like(unoccluded_ear.ear_mask))
    changed = (pixels != unoccluded_ear.pixels).any(2)
    assert done["status"] == "ok"
    assert not changed[~truth].any()
    assert changed[truth].mean() > 0.97
    assert 0.05 <= truth[unoccluded_ear.ear_mask].mean() <= 0.25


def test_a_image_without_an_ear_is_not_occluded(unoccluded_ear):
    nothing = mask_annotation(np.zeros_like(unoccluded_ear.ear_mask), 0)
    done, pixels = load_step(Occlude(step="occlude", mask="any"))(unoccluded_ear.pixels, nothing)
    assert done["status"] == "empty_mask"
    assert pixels is unoccluded_ear.pixels


def test_training_never_draws_the_benchmarks_shapes(unoccluded_ear, monkeypatch):
    assert set(TRAINING.values()).isdisjoint(HELD_OUT.values())
    for name in HELD_OUT:
        monkeypatch.setitem(HELD_OUT, name, None)
    rng = np.random.default_rng(0)
    areas = [
        add_accessory(unoccluded_ear.pixels, unoccluded_ear.ear_mask, rng).mask.sum()
        for _ in range(40)
    ]
    assert max(areas) > 8 * min(areas) > 0


def test_a_true_mask_follows_its_accessory_through_alignment(worn):
    step = Align(step="align", mask="any", fill="black")
    for ear in worn:
        found = mask_annotation(ear.ear_mask, 1)
        painted = np.where(
            ear.accessory_mask[..., None], np.uint8([0, 255, 0]), np.uint8([0, 0, 0])
        )
        green = load_step(step)(painted, found)[1][..., 1] > 127
        assert iou(follow_mask(step, ear.pixels, [found], ear.accessory_mask), green) > 0.95


def test_grades_equal_a_count_by_hand(tmp_path):
    def masks(name, rows):
        found = (known_annotation(np.array([row], bool)) for row in rows)
        return write_image_set(
            tmp_path / name, (({"id": str(n)} | f, m) for n, (f, m) in enumerate(found))
        )

    def images(name, rows):
        grey = (np.repeat(np.uint8([row])[..., None], 3, axis=2) for row in rows)
        return write_image_set(tmp_path / name, (({"id": str(n)}, p) for n, p in enumerate(grey)))

    truth = masks("truth", [[1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 0]])
    ours = masks("ours", [[0, 1, 1], [0, 0, 1], [1, 0, 0], [0, 0, 0]])
    expected = {"adorned": 2, "bare": 2, "found": 0.5, "iou": 1 / 6, "bare_marked": 0.5}
    assert grade_masks(ours, truth) == pytest.approx(expected)
    clean, filled = images("clean", [[9, 9, 9]] * 4), images("filled", [[5, 19, 200]] * 4)
    assert grade_inpaintings(filled, clean, truth) == {"error": (7 + 4) / 2}
