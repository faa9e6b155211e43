"""Mixed precision: half precision on a GPU, and bfloat16 on a CPU that is built for it."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from auricle.hardware import has_fast_bfloat16

log = logging.getLogger(__name__)


def number_format(mixed_precision: bool, device: torch.device) -> torch.dtype:
    """That of the matrix products and convolutions in training."""
    if not mixed_precision:
        return torch.float32
    if device.type == "cuda":
        return torch.float16
    if has_fast_bfloat16():
        return torch.bfloat16
    log.info("`mixed_precision` would only slow this processor, which has no bfloat16")
    return torch.float32


@contextmanager
def computing_in(kind: torch.dtype, device: torch.device) -> Iterator[None]:
    with ExitStack() as stack:
        if kind != torch.float32:
            stack.enter_context(torch.autocast(device.type, kind))
        if kind == torch.bfloat16:
            # The fused attention's backward pass would take longer than the rest of a ViT's step.
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
            before = torch.backends.cuda.fp16_bf16_reduction_math_sdp_allowed()
            stack.callback(torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp, before)
            torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # holds for CPUs too
        yield


@contextmanager
def single_precision() -> Iterator[None]:
    """For work within a training step that 16 bits would blur, such as places in a picture."""
    with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
        yield
