"""Masking a ViT's tokens for as long as it trains."""

from collections.abc import Iterator
from contextlib import contextmanager

from auricle.errors import AuricleError
from auricle.models.network import Network
from auricle.models.token_masking import TokenMasking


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
