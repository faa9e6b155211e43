"""Labels of any hashable kind as small integers."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from auricle.arrays import is_tensor
from auricle.errors import AuricleError

Labels: TypeAlias = Iterable[Hashable]


def encode(labels: Labels, rows: int, what: str) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's code, counted in order of first appearance, and each code's name."""
    seen: dict[Hashable, int] = {}
    try:
        listed = labels.tolist() if hasattr(labels, "tolist") else labels
        codes = [seen.setdefault(_by_value(label), len(seen)) for label in listed]
        missing = [code for label, code in seen.items() if label != label]
    except TypeError:
        raise AuricleError(
            f"The {what} are not a flat list of labels. Give each row a string, number or tuple."
        ) from None
    if len(codes) != rows:
        raise AuricleError(
            f"There are {rows:,} rows but {len(codes):,} labels for their {what}. "
            "Give one label a row, in the same order."
        )
    if missing:
        raise AuricleError(
            f"Row {codes.index(missing[0])} (from 0) of the {what} is NaN. "
            "Label that row or leave it out."
        )
    return np.array(codes, dtype=np.intp), [str(label) for label in seen]


def _by_value(label: Any) -> Any:
    """Two tensors are never one key, even if they are equal."""
    if isinstance(label, tuple):
        return tuple(map(_by_value, label))
    return label.tolist() if is_tensor(label) else label
