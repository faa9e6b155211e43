"""Measuring all of a run's networks in one place, so that their latencies can be compared."""

from collections.abc import Mapping
from pathlib import Path

from auricle.config.costs import COSTS, Cost
from auricle.files import read_json, write_json
from auricle.models.cost import measure_cost
from auricle.plan.jobs import digest


def write_costs(networks: Mapping[str, Path], out: Path) -> None:
    """Write costs.json, by these names. Networks that differ only in their weights share one."""
    measured: dict[str, Cost] = {}
    costs = {}
    for name, folder in networks.items():
        card = read_json(folder / "model.json")
        plain = {"classes": len(card["classes"]), "preprocessing": card["preprocessing"]["canvas"]}
        if (shape := digest(card | plain)) not in measured:
            measured[shape] = measure_cost(folder)
        costs[name] = measured[shape].model_dump()
    write_json(out / COSTS, costs)
