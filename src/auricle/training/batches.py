"""Batches with several images of each class, which losses on pairs need."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from auricle.config.recipes import Recipe
from auricle.training.loop import epoch_batches


def class_batches(labels: Tensor, recipe: Recipe, seed: int, epoch: int) -> list[Tensor]:
    """As many steps as a plain epoch has, each of random classes with `images_per_class` images.

    A class with fewer images repeats some.
    """
    assert recipe.images_per_class is not None
    rng, each = np.random.default_rng([seed, epoch]), recipe.images_per_class
    members = list(pd.Series(labels.numpy()).groupby(labels.numpy()).indices.values())
    count = min(recipe.step_size // each, len(members))

    def step() -> Tensor:
        classes = rng.choice(len(members), count, replace=False)
        drawn = [np.resize(rng.permutation(members[number]), each) for number in classes]
        return torch.from_numpy(np.concatenate(drawn))

    return [step() for _ in epoch_batches(len(labels), recipe, seed, epoch)]
