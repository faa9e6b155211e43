"""Token masking, with which the overlap paper's authors train their ViT-B and ViT-L."""

import torch
from torch import Tensor, nn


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
