from itertools import permutations

import pytest
import torch
from torch.nn.functional import cosine_similarity

from auricle.losses.distillation import similarity_error


def test_it_is_the_mean_over_pairs_of_different_images():
    generator = torch.Generator().manual_seed(0)
    ours, theirs = torch.randn(5, 3, generator=generator), torch.randn(5, 8, generator=generator)
    squares = [
        (cosine_similarity(ours[a], ours[b], 0) - cosine_similarity(theirs[a], theirs[b], 0)) ** 2
        for a, b in permutations(range(5), 2)
    ]
    assert similarity_error(ours, theirs).item() == pytest.approx(sum(squares).item() / 20)
