"""Token masking, with which the overlap paper's authors train their ViT-B and ViT-L."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from auricle.errors import AuricleError
from auricle.models.network import Network


class TokenMasking(nn.Module):
    """Sends a random part of each image's tokens through the blocks.

    A learned mask token takes the others' places, so that the head gets as many as ever.
    """

    def __init__(self, share: float, width: int) -> None:
        super().__init__()
        self.share = share
        self.token = nn.Parameter(torch.randn(width) * 0.02)

    def forward(self, tokens: Tensor, blocks: list[nn.Module]) -> Tensor:
        batch, count, width = tokens.shape
        order = torch.rand(batch, count, device=tokens.device).argsort(1)
        kept = order[:, : max(1, int(count * (1 - self.share))), None].expand(-1, -1, width)
        tokens = tokens.gather(1, kept)
        for block in blocks:
            tokens = block(tokens)
        return self.token.to(tokens.dtype).expand(batch, count, width).scatter(1, kept, tokens)


@contextmanager
def masking_tokens(network: Network, share: float) -> Iterator[None]:
    """Mask a share of a ViT's tokens while it trains. The mask token is not kept afterwards."""
    if not share:
        yield
        return
    from auricle.models.vit import Vit  # here, since it loads timm

    vit = next((module for module in network.modules() if isinstance(module, Vit)), None)
    if vit is None:
        raise AuricleError("`token_masking` is for the papers' ViTs. Set it to 0 for this model.")
    vit.masking = TokenMasking(share, vit.width).to(next(vit.parameters()).device)
    try:
        yield
    finally:
        vit.masking = None
