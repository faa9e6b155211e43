"""The losses of verification, one in each module.

A module's `Loss(classes, width, settings)` is called with embeddings and their labels. It gives a
dict of scalars: `loss`, `accuracy`, and any others for the learning curve.
"""

from importlib import import_module

from torch import nn

from auricle.config.recipes import Recipe
from auricle.losses.own import OwnLoss


def build_loss(recipe: Recipe, classes: int, width: int) -> nn.Module:
    """The recipe's loss, for embeddings of this width."""
    if ":" in recipe.loss:
        return OwnLoss(classes, width, recipe)
    module = import_module(f"{__name__}.{recipe.loss}")
    return module.Loss(classes, width, getattr(recipe, recipe.loss))
