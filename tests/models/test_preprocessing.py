import numpy as np
import pytest
import torch

from auricle.models.preprocessing import Preprocessing, pixel_statistics


def test_padding_keeps_the_aspect_ratio_and_stretching_fills():
    white = np.full((10, 10, 3), 255, np.uint8)
    common = {"canvas": (20, 40), "fill": (0, 0, 0), "mean": (0.5,) * 3, "std": (0.25,) * 3}
    padded = Preprocessing(fit="pad", **common)
    column = padded.normalize(padded.place([white]) / 255)[0, 0, :, 0]
    assert column.tolist() == [-2] * 10 + [2] * 20 + [-2] * 10
    assert Preprocessing(fit="stretch", **common).place([white]).min() == 255


def test_statistics_match_numpy(noise):
    images = [noise(), noise() // 2]
    pixels = np.concatenate(images).reshape(-1, 3) / 255
    mean, std = pixel_statistics(images)
    assert mean == pytest.approx(pixels.mean(0))
    assert std == pytest.approx(pixels.std(0))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_normalising_gives_the_formulas_bits_in_the_images_layout(layout):
    mean, std = (0.4, 0.5, 0.6), (0.2, 0.3, 0.7)
    scale = Preprocessing(canvas=(7, 5), fit="stretch", fill=mean, mean=mean, std=std)
    images = torch.linspace(0, 1, 210).view(2, 3, 5, 7).contiguous(memory_format=layout)
    pixels = images.permute(0, 2, 3, 1).numpy().copy()
    found = scale.normalize(images)
    assert np.array_equal(found.permute(0, 2, 3, 1), (pixels - np.float32(mean)) / np.float32(std))
    assert found.stride() == images.stride()
    assert np.array_equal(images.permute(0, 2, 3, 1), pixels)
