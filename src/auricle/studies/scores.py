"""What every cell of either study keeps: its metrics, and what intervals need of them."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from auricle.files import read_json, write_json
from auricle.metrics.estimate import Estimate


def write_scores(
    out: Path, metrics: Mapping[str, float | None], estimates: Mapping[str, Estimate]
) -> None:
    """Write a result's metrics.json, and estimates.json for its intervals."""
    write_json(out / "metrics.json", metrics)
    write_json(out / "estimates.json", {name: asdict(each) for name, each in estimates.items()})


def read_metrics(folder: Path) -> dict[str, float | None]:
    """Read a result's metrics. None stands for not measurable."""
    return read_json(folder / "metrics.json")


def read_estimates(folder: Path) -> dict[str, Estimate]:
    """Read what a result's intervals need, by metric."""
    return {name: Estimate(**saved) for name, saved in read_json(folder / "estimates.json").items()}
