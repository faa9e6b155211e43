"""Metrics for each group of images that share an attribute."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.metrics.gini import gini

BREAKDOWN_COLUMNS = ["attribute", "group", "pictures", "metric", "value"]
ALL_GROUPS, UNKNOWN = "(all)", "(unknown)"

# Takes a group's row numbers. Gives no metrics for a group too small to have any.
Measure = Callable[[NDArray[np.intp]], Mapping[str, float | None]]


def write_breakdowns(
    manifest: pd.DataFrame, attributes: Sequence[str], measure: Measure, out: Path
) -> None:
    """Write breakdowns.parquet, with the metrics of each group of each attribute.

    An attribute that this dataset lacks gets a row with no value, which the report shows.
    """
    rows: list[tuple[str, str, int, str, float | None]] = []
    for attribute in attributes:
        if (groups := groups_of(manifest, attribute)) is None:
            rows.append((attribute, "(no such column)", 0, "", None))
            continue
        eers = []
        for group in sorted(groups.unique()):
            chosen = np.flatnonzero(groups == group)
            metrics = measure(chosen) or {"": None}
            rows += [(attribute, group, len(chosen), *item) for item in metrics.items()]
            eers += [eer] if (eer := metrics.get("eer")) is not None else []
        if len(eers) > 1:
            rows.append((attribute, ALL_GROUPS, len(manifest), "eer_gini", gini(eers)))
    pd.DataFrame(rows, columns=BREAKDOWN_COLUMNS).to_parquet(out / "breakdowns.parquet")


def groups_of(manifest: pd.DataFrame, attribute: str) -> pd.Series | None:
    """Each image's value in a column as text, or its third by `size`. None without that column."""
    if (column := attribute if attribute in manifest else attribute.lower()) in manifest:
        return manifest[column].fillna("").astype(str).replace("", UNKNOWN)
    if attribute != "size" or "native_width" not in manifest:
        return None
    area = manifest["native_width"] * manifest["native_height"]
    third = np.searchsorted(area.quantile([1 / 3, 2 / 3]), area)
    return pd.Series(np.array(["1 small", "2 medium", "3 large"])[third], manifest.index)
