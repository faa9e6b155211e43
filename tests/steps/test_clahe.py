import numpy as np

from auricle.config.conditions import Clahe
from auricle.steps.registry import load_step


def equalised(pixels, **settings):
    done, result = load_step(Clahe(step="clahe", **settings))(pixels)
    assert (done, result.shape, result.dtype) == ({"status": "ok"}, pixels.shape, np.uint8)
    return result.astype(float)


def test_a_dark_and_a_bright_half_both_gain_contrast_within_the_limit():
    grey = np.random.default_rng(0).integers(0, 16, (128, 128, 1), np.uint8).repeat(3, axis=2)
    grey[:, :64] += 40
    grey[:, 64:] += 200
    mild, strong = equalised(grey), equalised(grey, clip_limit=8)
    for half in (np.s_[:, :32], np.s_[:, -32:]):
        assert 1.5 < mild[half].std() / grey[half].std() < 3.5
        assert strong[half].std() > 2 * mild[half].std()
    assert np.ptp(mild, axis=2).max() <= 2, "grey stays grey"


def test_it_takes_an_image_with_fewer_pixels_than_tiles(noise):
    assert equalised(noise(1, 3), tiles=(8, 8)).any()
