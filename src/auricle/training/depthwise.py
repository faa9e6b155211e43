"""Faster training of depthwise convolutions on a CPU.

PyTorch's gradient of their weights takes ten to a hundred times as long as their forward pass,
which is about half of a ConvNeXt's step. On small maps, one matrix product gives the same sums.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

MOST_PLACES = 768  # in a map; the product grows with their square


@contextmanager
def fast_depthwise(network: nn.Module) -> Iterator[None]:
    """A context in which a network's depthwise convolutions take the faster way."""
    layers = [layer for layer in network.modules() if _is_depthwise(layer)]
    for layer in layers:
        layer.__class__ = _Depthwise
    try:
        yield
    finally:
        for layer in layers:
            layer.__class__ = nn.Conv2d


def _is_depthwise(layer: nn.Module) -> bool:
    """Whether it has one kernel for each channel, and keeps the map's size."""
    return (
        type(layer) is nn.Conv2d
        and layer.weight.is_cpu
        and layer.groups == layer.in_channels == layer.out_channels
        and layer.stride == layer.dilation == (1, 1)
        and layer.padding_mode == "zeros"
        and layer.padding == tuple((side - 1) / 2 for side in layer.kernel_size)
    )


class _Depthwise(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input.shape[2:].numel() > MOST_PLACES:
            return super().forward(input)
        return _Convolution.apply(input, self.weight, self.bias)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, maps: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        output = F.conv2d(maps, weight, bias, padding="same", groups=len(weight))
        context.save_for_backward(maps.to(output.dtype), weight)
        return output

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        maps, weight = context.saved_tensors
        turned = weight.flip(2, 3).to(gradient.dtype)
        of_maps = F.conv2d(gradient, turned, padding="same", groups=len(weight))
        has_bias = context.needs_input_grad[2]
        of_bias = gradient.sum((0, 2, 3), dtype=weight.dtype) if has_bias else None
        return of_maps, _of_weight(gradient, maps, weight), of_bias


def _of_weight(gradient: Tensor, maps: Tensor, weight: Tensor) -> Tensor:
    outputs, inputs = (each.flatten(2).transpose(0, 1).contiguous() for each in (gradient, maps))
    # For each channel, every place of the output against every place of the input.
    pairs = (outputs.mT @ inputs).view(-1, *maps.shape[2:], *maps.shape[2:])
    offsets = product(*(range(-(side // 2), side // 2 + 1) for side in weight.shape[2:]))
    sums = [
        pairs.diagonal(down, 1, 3).diagonal(right, 1, 2).sum((1, 2), dtype=weight.dtype)
        for down, right in offsets
    ]
    return torch.stack(sums, 1).view_as(weight)
