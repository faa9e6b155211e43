"""Compiling a network for a long training on a GPU. On a CPU it is slower than without."""

import logging

import torch
from torch import nn

log = logging.getLogger(__name__)

FEWEST_STEPS = 20_000  # that win back the minute or two that it takes


def pays_to_compile(device: torch.device, steps: int) -> bool:
    return device.type == "cuda" and steps >= FEWEST_STEPS


def compile_if_possible(model: nn.Module, device: torch.device) -> None:
    try:
        torch.compile(lambda values: values + 1)(torch.ones(2, device=device))
    except Exception as error:  # from Triton, the C compiler or the GPU
        log.warning(
            "Training without compiling, which is slower. It needs Triton, a C compiler and "
            "Python's headers on this node: %s",
            str(error)[:300],
        )
        return
    from torch._functorch import config

    # Or what the forward pass keeps in single precision would go back in half.
    config.backward_pass_autocast = "off"
    log.info("Compiling the network; TORCHDYNAMO_DISABLE=1 turns that off")
    model.compile()
