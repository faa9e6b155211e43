"""Linear layers at full speed on AMD's processors.

PyTorch gives single-precision matrix products to MKL, and convolutions to oneDNN. Where an AMD
processor has AVX-512, oneDNN is twice as fast, so there large products go as 1×1 convolutions.
With only AVX2, that would nearly halve the speed of training.
"""

from typing import TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from auricle.hardware import is_amd_with_avx512

# Below these, a convolution takes longer to set up than it saves.
FEWEST_ROWS = 128
FEWEST_PRODUCTS = 2**24

AnyModule = TypeVar("AnyModule", bound=nn.Module)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`, by the faster way."""
    if not _is_faster_as_convolution(inputs, weight):
        return F.linear(inputs, weight, bias)
    strip = inputs.contiguous().view(1, -1, 1, inputs.shape[-1]).movedim(-1, 1)
    # A dilation changes nothing in this kernel, but without it a single thread goes back to MKL.
    outputs = F.conv2d(strip, weight[:, :, None, None], bias, dilation=2)
    return outputs.movedim(1, -1).reshape(*inputs.shape[:-1], -1)


class Linear(nn.Linear):
    """`nn.Linear`, computed by whichever way is faster on this processor."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def with_fast_linears(model: AnyModule) -> AnyModule:
    """The same model, whose layers keep their names, parameters and hooks."""
    if is_amd_with_avx512():
        for layer in model.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = Linear
    return model


def _is_faster_as_convolution(inputs: Tensor, weight: Tensor) -> bool:
    is_plain = inputs.layout == torch.strided and not inputs.is_nested
    if not (is_plain and inputs.is_cpu and inputs.dtype == torch.float32):
        return False
    if torch.is_autocast_enabled("cpu") or torch.compiler.is_compiling():
        return False
    rows = inputs.shape[:-1].numel()
    return rows >= FEWEST_ROWS and rows * weight.numel() >= FEWEST_PRODUCTS and is_amd_with_avx512()
