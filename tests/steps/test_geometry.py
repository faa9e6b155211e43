import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from auricle.config.conditions import Align, Crop
from auricle.data.synthetic import render_ear
from auricle.steps.geometry import axis_angle
from auricle.steps.registry import load_step
from auricle.tools.interface import mask_annotation

ALIGN = Align(step="align", mask="any")


def ellipse(angle, axes=(30, 60)):
    """Upright, then turned anticlockwise by Pillow."""
    upright = cv2.ellipse(np.zeros((160, 150), np.uint8), (75, 80), axes, 0, 0, 360, 255, -1)
    return np.asarray(Image.fromarray(upright).rotate(angle, Image.Resampling.BILINEAR)) > 127


def painted(mask):
    return np.dstack([np.where(mask, 250, 100).astype(np.uint8)] * 3)


@given(st.floats(-88, 88))
def test_the_axis_follows_a_known_turn(angle):
    assert axis_angle(ellipse(angle), ALIGN.chords) == pytest.approx(angle, abs=1)


def test_a_lying_axis_is_averaged_modulo_180_degrees():
    assert abs(axis_angle(ellipse(90), ALIGN.chords)) > 89


def test_synthetic_ears_are_turned_by_their_true_angle():
    for subject in range(6):
        ear = render_ear(subject, 0, ["left", "right"][subject % 2])
        done, _ = load_step(ALIGN)(ear.pixels, mask_annotation(ear.ear_mask, 1))
        assert done["angle"] == pytest.approx(-ear.angle, abs=3)


@pytest.mark.parametrize("angle", [-40, 0, 25])
def test_the_result_is_the_upright_shape_in_its_box(angle):
    mask = ellipse(angle)
    _, pixels = load_step(ALIGN.model_copy(update={"margin": 0}))(
        painted(mask), mask_annotation(mask, 1)
    )
    assert pixels.shape[:2] == pytest.approx((121, 61), abs=2)
    assert (pixels > 175).mean() == pytest.approx(np.pi / 4, abs=0.03)


@pytest.mark.parametrize(("fill", "darkest"), [("reflect", range(60, 101)), ("black", [0])])
def test_what_lies_beyond_the_image(fill, darkest):
    mask = ellipse(40)[25:135, 25:125]
    _, pixels = load_step(ALIGN.model_copy(update={"fill": fill}))(
        painted(mask), mask_annotation(mask, 1)
    )
    assert pixels.min() in darkest


def test_a_crop_is_the_masks_box_with_at_most_its_margin(noise):
    pixels, mask = noise(100, 100), np.zeros((100, 100), bool)
    mask[1:60, 30:69] = mask[95, 95] = True
    done, cropped = load_step(Crop(step="crop", mask="any"))(pixels, mask_annotation(mask, 1))
    assert done == {"status": "ok", "angle": 0}
    assert np.array_equal(cropped, pixels[0:62, 29:70])


@pytest.mark.parametrize(
    ("mask", "status"),
    [
        (np.zeros((40, 30), bool), "empty_mask"),
        (np.ones((40, 30), bool), "implausible_mask"),
        (np.ones((1, 1), bool), "implausible_mask"),
        (ellipse(0, (2, 3)), "implausible_mask"),
        (ellipse(20, (6, 70)), "implausible_mask"),
        (ellipse(0, (12, 70)) | ellipse(90, (12, 70)), "implausible_mask"),
    ],
)
def test_a_bad_mask_leaves_the_image_as_it_was(noise, mask, status):
    done, result = load_step(ALIGN)(pixels := noise(*mask.shape), mask_annotation(mask, 1))
    assert done == {"status": status, "angle": 0}
    assert np.array_equal(result, pixels)
