"""The Python functions take what a PyTorch user holds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import auricle
from auricle.metrics.given_scores import score_lists
from auricle.metrics.search import search
from auricle.recognizer.inputs import as_pixels, is_several, several

VECTORS = torch.randn(12, 4, generator=torch.Generator().manual_seed(0))
WHO = torch.arange(12) // 3


@pytest.mark.parametrize(
    "kind", [torch.bfloat16, torch.float16, torch.float8_e4m3fn, torch.float64]
)
def test_tensors_of_any_type_score_as_their_numbers(kind):
    given = VECTORS.to(kind).requires_grad_()
    numbers = given.detach().double().numpy()
    expected = auricle.score(numbers, WHO.tolist())
    assert auricle.score(given, WHO) == auricle.score(list(given), list(WHO)) == expected
    assert score_lists(given[0], given[1]) == score_lists(numbers[0], numbers[1])
    enrolled = torch.arange(12) % 3 == 0
    assert search(given, WHO, enrolled).metrics == search(numbers, WHO, enrolled.numpy()).metrics


@pytest.mark.parametrize("hold", [pd.Series, pd.Index, np.array, iter, tuple, dict.fromkeys])
def test_any_sequence_of_paths_is_several(hold):
    assert is_several(hold(["a.png", "b.png"])) and several(hold(["a.png", "b.png"])) == [
        "a.png",
        "b.png",
    ]
    assert not any(map(is_several, ["a.png", Path("a.png"), np.zeros((4, 4), np.uint8)]))


def test_an_image_may_be_a_tensor_as_torchvision_has_it(noise):
    tensor = torch.from_numpy(pixels := noise())
    first = tensor.permute(2, 0, 1)
    for form in (tensor, first, first / 255, first.float(), first.long()):
        assert np.array_equal(as_pixels(form), pixels)
    with pytest.raises(auricle.AuricleError, match="not normalised"):
        as_pixels(first / 128 - 1)
