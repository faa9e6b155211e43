"""A finished run's tables as DataFrames, for a notebook."""

from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd

from auricle.data.spreadsheets import unguarded
from auricle.errors import AuricleError

_NAMES = (
    *("experiment", "study", "train_dataset", "train_condition", "dataset", "condition", "model"),
    *(
        "recipe",
        "protocol",
        "settings",
        "metric",
        "factor",
        "first",
        "second",
        "attribute",
        "group",
    ),
)


class Results:
    """The CSV files of a results folder, which results/README.md describes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / "metrics.csv").is_file():
            raise AuricleError(
                f"{folder} has no metrics.csv. Name a finished run's folder, such as results/demo."
            )

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """A row for each result, seed and metric."""
        return self._read("metrics")

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each difference that `compare` or `baseline` asks for, and each metric."""
        return self._read("comparisons")

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each epoch of each training."""
        return self._read("curves")

    @cached_property
    def breakdowns(self) -> pd.DataFrame:
        """A row for each result, seed, group of images and metric."""
        return self._read("breakdowns")

    @cached_property
    def costs(self) -> pd.DataFrame:
        """A row for each result and seed, with its model's size, FLOPs and latency."""
        return self._read("costs")

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    def _read(self, name: str) -> pd.DataFrame:
        if not (file := self.folder / f"{name}.csv").is_file():
            raise AuricleError(
                f"{file} is missing. `auricle run tables` with that run's config writes it, and "
                "trains nothing."
            )
        # Names such as 007 and NA stay text.
        names = dict.fromkeys(_NAMES, unguarded)
        table = pd.read_csv(file, converters=names, keep_default_na=False, na_values=[""])
        # A swept setting's `null` is one of its values, and its other values stay numbers.
        for column in table.columns[table.isin(["null"]).any()].difference(list(_NAMES)):
            table[column] = table[column].astype(object).map(_as_swept, na_action="ignore")
        return table


def _as_swept(text: str) -> object:
    try:
        return float(text)
    except ValueError:
        return text


def results(folder: str | PathLike[str]) -> Results:
    """Open a run's results, such as `results/demo`. `metrics`, `comparisons`, `curves`,
    `breakdowns` and `costs` are DataFrames."""
    return Results(Path(folder).expanduser())
