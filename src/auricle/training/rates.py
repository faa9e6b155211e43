"""Giving a network's layers learning rates of their own."""

import re
from collections import defaultdict
from typing import Any

from torch import nn

from auricle.config.recipes import Recipe
from auricle.models import Network


def backbone_of(network: Network) -> nn.Module:
    """The part that pretrained weights fill, within any heads that wrap it."""
    inner = network.backbone
    return backbone_of(inner) if isinstance(inner, Network) else inner


def parameter_groups(network: Network, loss: nn.Module | None, recipe: Recipe) -> list[Any] | None:
    """The optimiser's groups, each with its share `lr_scale` of the rate. None if all are alike."""
    if recipe.layer_decay == 1 and recipe.head_learning_rate is None:
        return None
    backbone = backbone_of(network)
    depths = _depths(backbone)
    last = max(depths.values(), default=0)
    scales = {p: recipe.layer_decay ** (last - depths[n]) for n, p in backbone.named_parameters()}
    new = (recipe.head_learning_rate or recipe.learning_rate) / recipe.learning_rate
    groups = defaultdict(list)
    for each in [*network.parameters(), *(loss.parameters() if loss else [])]:
        if each.requires_grad:
            groups[scales.get(each, new)].append(each)
    return [{"params": group, "lr_scale": scale} for scale, group in groups.items()]


def _depths(backbone: Any) -> dict[str, int]:
    """Each parameter's layer, from 0: as timm divides its models, or else by numbered block."""
    if hasattr(backbone, "group_matcher"):
        from timm.models import group_parameters

        return group_parameters(backbone, backbone.group_matcher(coarse=False), reverse=True)
    blocks: dict[str, int] = {}
    depths = {}
    for name, _ in backbone.named_parameters():
        block = re.match(r"(.*?\b\d+)\.|[^.]*", name)
        assert block is not None
        depths[name] = blocks.setdefault(block[0], len(blocks))
    return depths
