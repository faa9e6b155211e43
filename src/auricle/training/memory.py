"""The GPU memory that a recogniser's training will take, estimated before it claims a GPU."""

from pathlib import Path

import torch
from torch import Tensor

from auricle.config.recipes import Recipe
from auricle.models import build_model
from auricle.training.image_cache import GPU_SHARE

_CONTEXT_BYTES = 0.75 * 2**30  # CUDA's own, for each process
_MARGIN = 1.5  # for the gradients of activations, the kernels' workspace and the head


def training_bytes(model: str, recipe: Recipe, weights: Path | None = None) -> float:
    """With room for the training images. Activations count as single precision."""
    network = build_model(model, 0, recipe.canvas, weights, recipe.model_options).train()
    kept: dict[int, int] = {}

    def note(tensor: Tensor) -> Tensor:
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        network(torch.zeros(2, *network.input_size))  # the fewest that BatchNorm trains on
    for parameter in network.parameters():
        kept.pop(parameter.untyped_storage().data_ptr(), None)
    activations = sum(kept.values()) * recipe.batch_size / 2
    # The weights, their gradients, the optimiser's moments and the moving average.
    copies = 2 + (2 if recipe.optimizer == "adamw" else 1) + bool(recipe.average_weights)
    parameters = copies * sum(parameter.nbytes for parameter in network.parameters())
    return _CONTEXT_BYTES + _MARGIN * (activations + parameters) / (1 - GPU_SHARE)
