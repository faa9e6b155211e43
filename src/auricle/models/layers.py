"""Finding, by a trial pass, the places that another library's network keeps in its layers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor, nn

from auricle.errors import AuricleError
from auricle.models.network import Network

Outputs = list[tuple[nn.Module, Tensor]]


@contextmanager
def watching(network: Network, layers: Iterable[nn.Module]) -> Iterator[tuple[Tensor, Outputs]]:
    """Yield a batch to pass through the network, and a list that gathers these layers' outputs."""
    outputs: Outputs = []
    device = next(network.parameters(), torch.empty(0)).device
    images = torch.randn(1, *network.input_size, generator=torch.Generator().manual_seed(0))

    def note(layer: nn.Module, _: object, output: object) -> None:
        if isinstance(output, Tensor) and output.shape[:1] == (1,):
            outputs.append((layer, output))

    with ExitStack() as undo:
        undo.callback(network.train, network.training)
        network.eval()
        for layer in layers:
            undo.enter_context(layer.register_forward_hook(note))
        yield images.to(device), outputs


@torch.enable_grad()
def cam_layer_among(
    network: Network,
    layers: list[nn.Module],
    as_map: Callable[[Tensor], Tensor | None],
    usual: nn.Module | None = None,
) -> nn.Module:
    """The last layer whose output has places that the embedding depends on, or the `usual` one.

    Others would give a blank or scrambled Grad-CAM: a class token's, a side branch's or a gate's.
    """
    with watching(network, dict.fromkeys([*layers, usual] if usual else layers)) as (images, seen):
        embedding = network.embed(images.requires_grad_())
    calls = Counter(layer for layer, _ in seen)
    usable = [(layer, out) for layer, out in reversed(seen) if calls[layer] == 1]
    # A plain sum would be constant after a LayerNorm.
    answer = (embedding * torch.arange(embedding.shape[1], device=images.device).cos()).sum()
    for layer, output in sorted(usable, key=lambda each: each[0] is not usual):
        places = as_map(output) if output.requires_grad else None
        if places is None or places[0, 0].numel() == 1:
            continue
        (gradient,) = torch.autograd.grad(answer, output, retain_graph=True, allow_unused=True)
        if gradient is not None and (places := as_map(gradient)) is not None and places.any():
            return layer
    raise AuricleError(
        "Grad-CAM finds no layer of this network that keeps an image's places. Take it out of "
        "`gradcam`, or give its recipe a larger `canvas`."
    )
