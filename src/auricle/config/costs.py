"""A model's cost, as results and exported models state it."""

from collections.abc import Sequence
from typing import Self

from auricle.config.base import Settings

COSTS = "costs.json"  # of the job `cost`, by each network's place in the store


class Cost(Settings):
    """What it takes to keep a model, and to pass one image through it."""

    parameters: int
    bytes: int
    flops: int | None
    """Of its convolutions and matrix products, where a multiplication and an addition are two."""
    latency_ms: float
    hardware: str

    @classmethod
    def of_all(cls, members: Sequence["Cost"]) -> Self:
        """An ensemble's cost."""
        flops = [each.flops for each in members if each.flops]
        return cls(
            parameters=sum(each.parameters for each in members),
            bytes=sum(each.bytes for each in members),
            flops=sum(flops) if len(flops) == len(members) else None,
            latency_ms=sum(each.latency_ms for each in members),
            hardware=members[0].hardware,
        )
