"""Mixed precision: half precision on a GPU, and bfloat16 on a CPU that is built for it."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from auricle.hardware import has_fast_bfloat16
from auricle.versions import why_no_bfloat16_training

log = logging.getLogger(__name__)

# For each job's log alone, since a run would show it dozens of times.
_NO_BFLOAT16 = "Keeping single precision, since this processor has no bfloat16"


def number_format(mixed_precision: bool, device: torch.device) -> torch.dtype:
    """The number format of the matrix products and convolutions in training."""
    if not mixed_precision:
        return torch.float32
    if device.type == "cuda":
        return torch.float16
    if not has_fast_bfloat16():
        log.debug(_NO_BFLOAT16)
        return torch.float32
    if obstacle := why_no_bfloat16_training(torch.__version__):
        log.warning("Keeping single precision. %s", obstacle)
        return torch.float32
    return torch.bfloat16


@contextmanager
def computing_in(kind: torch.dtype, device: torch.device) -> Iterator[None]:
    """The context in which a forward pass computes in this number format."""
    if kind == torch.bfloat16 and device.type == "cpu":
        _keep_layer_norm_in_single_precision()
    is_mixed = kind != torch.float32
    with attention_for(kind, device), torch.autocast(device.type, kind, enabled=is_mixed):
        yield


def inference_format(bfloat16: bool, device: torch.device) -> torch.dtype:
    """The number format of a frozen network whose settings may ask for bfloat16 on a CPU."""
    if bfloat16 and device.type == "cpu":
        if has_fast_bfloat16():
            return torch.bfloat16
        log.debug(_NO_BFLOAT16)
    return torch.float32


def inferring_in(kind: torch.dtype) -> torch.autocast:
    """The context in which a frozen network on a CPU computes in this number format."""
    return torch.autocast("cpu", torch.bfloat16, enabled=kind == torch.bfloat16)


@contextmanager
def attention_for(kind: torch.dtype, device: torch.device) -> Iterator[None]:
    """The context that picks the attention kernel for training.

    On a CPU in bfloat16, the fused attention's backward pass would double a ViT's step.
    """
    with ExitStack() as stack:
        if kind == torch.bfloat16 and device.type == "cpu":
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
            before = torch.backends.cuda.fp16_bf16_reduction_math_sdp_allowed()
            stack.callback(torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp, before)
            torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # holds for CPUs too
        yield


@contextmanager
def single_precision() -> Iterator[None]:
    """A context for work in a training step that 16 bits would blur, such as coordinates."""
    with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
        yield


@cache
def _keep_layer_norm_in_single_precision() -> None:
    """As autocast does on a GPU. In bfloat16, its parameters' gradients can be wrong by half."""
    torch.library.register_autocast("aten::layer_norm", "cpu", torch.float32)
