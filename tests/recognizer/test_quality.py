import cv2
import numpy as np
import pytest

from auricle.data.decoding import read_image
from auricle.recognizer.quality import POOR, quality_of

HARM = {
    "tiny": lambda ear: cv2.resize(ear, (9, 13), interpolation=cv2.INTER_AREA),
    "blurred": lambda ear: cv2.GaussianBlur(ear, (0, 0), 30),
    "dark": lambda ear: ear // 10,
    "washed out": lambda ear: 255 - (255 - ear) // 12,
    "blank": lambda ear: np.full_like(ear, 128),
    "noise": lambda ear: np.random.default_rng(0).integers(0, 256, (96, 64, 3), np.uint8),
    "one pixel": lambda ear: ear[:1, :1],
}


@pytest.fixture(scope="module")
def real(ami):
    return [read_image(file) for file in sorted(ami.rglob("*.jpg"))[::50]]


def test_studio_images_pass(real):
    assert all(POOR < quality_of(ear) <= 1 for ear in real)


@pytest.mark.parametrize("harm", HARM)
def test_useless_images_are_poor(real, harm):
    assert max(quality_of(HARM[harm](ear)) for ear in real) < POOR
