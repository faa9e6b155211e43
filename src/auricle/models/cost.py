"""What a fitted model costs: its parameters, bytes, arithmetic and time for one image."""

import statistics
import time
from pathlib import Path

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from auricle.config.costs import Cost
from auricle.hardware import processor_name
from auricle.models.network import Network
from auricle.models.saving import load_model

_FEWEST_PASSES, _SECONDS = 3, 0.25  # it times at least this many passes, for at least this long


def measure_cost(folder: Path) -> Cost:
    """Measure the model that `save_model` wrote to a folder."""
    model = load_model(folder)[0].on(torch.device("cpu"))
    image = torch.rand(1, *model.input_size).contiguous(memory_format=torch.channels_last)
    # The counter doesn't see into fused attention, which a pass without gradients would choose.
    with torch.enable_grad(), sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as count:
        model(image)
    flops = count.get_total_flops()
    return Cost(
        parameters=sum(each.numel() for each in model.parameters()),
        bytes=(folder / "model.safetensors").stat().st_size,
        flops=flops or None,
        latency_ms=1000 * _latency(model, image),
        hardware=f"{processor_name()}, 1 thread",
    )


@torch.no_grad()
def _latency(model: Network, image: torch.Tensor) -> float:
    """By the thread's own clock, which stands still while other jobs have the core."""
    threads, seconds = torch.get_num_threads(), list[float]()
    torch.set_num_threads(1)
    try:
        model(image)
        until = time.monotonic() + _SECONDS
        while len(seconds) < _FEWEST_PASSES or time.monotonic() < until:
            began = time.thread_time()
            model(image)
            seconds.append(time.thread_time() - began)
    finally:
        torch.set_num_threads(threads)
    # Some systems' clocks tick only every 10 ms.
    return statistics.median(seconds) if min(seconds) else statistics.mean(seconds)
