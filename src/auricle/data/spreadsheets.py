"""Tables from and for spreadsheets. Text stays text both ways."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd

from auricle.data.spelling import plain, with_underscores
from auricle.data.tables import TOP_LINES, TextTable, first_where
from auricle.errors import AuricleError

_SEPARATORS = ",;\t"


class Header(NamedTuple):
    """A table's line of names, which are in lower case."""

    line: int
    separator: str
    names: list[str]


def read_spreadsheet(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """The rows below the first line that names the required columns, indexed by line number."""
    table = named_rows(TextTable(path), required)
    if "subject" in table:
        table["subject"] = table["subject"].map(plain).astype(str)
    return table


def named_rows(text: TextTable, required: Sequence[str]) -> pd.DataFrame:
    """As `read_spreadsheet`, with every cell as it is written."""
    path = text.path
    if (header := find_header(text, required)) is None:
        raise AuricleError(
            f"{path} has no header with the column{'s' if len(required) > 1 else ''} "
            f"{' and '.join(required)}. Add one, separated by commas, semicolons or tabs."
        )
    names = header.names
    if repeated := {name for name in names if name and names.count(name) > 1}:
        raise AuricleError(f"{path} has two columns called '{min(repeated)}'. Rename one.")
    cells = text.cells(header.separator, header.line + 1)
    cells = cells.reindex(columns=range(max(len(names), cells.shape[1])), fill_value="").astype(str)
    if line := first_where((cells.iloc[:, len(names) :] != "").any(axis=1)):
        raise AuricleError(
            f"{path}, line {line}: there are more values than columns. "
            f"Put quotes around a value that contains {header.separator!r}."
        )
    for place in range(1, len(names)):  # pandas and R leave their first column, an index, unnamed
        if not names[place] and (line := first_where(cells[place] != "")):
            raise AuricleError(
                f"{path}, line {line}: '{cells[place][line]}' stands in a column without a name. "
                "Name the column, or remove it."
            )
    table = cells.iloc[:, : len(names)].set_axis(names, axis=1).drop(columns="", errors="ignore")
    is_header = [table[name].str.lower() == name for name in required]  # as in joined tables
    table = table[~pd.concat(is_header, axis=1).all(axis=1) & (table != "").any(axis=1)]
    for name in required:
        if line := first_where(table[name] == ""):
            raise AuricleError(
                f"{path}, line {line}: '{name}' is empty. Fill it in or delete the row."
            )
    return table


def find_header(text: TextTable, required: Sequence[str]) -> Header | None:
    """The first line that names these columns, if one near the top does."""

    def name_of(cell: str) -> str:
        return name if (name := with_underscores(cell)) in required else cell.lower()

    found = (
        Header(line, separator, names)
        for separator in _SEPARATORS
        for line, cells in text.top(separator, TOP_LINES).items()
        if set(required) <= set(names := list(map(name_of, cells)))
    )
    return min(found, key=lambda header: header.line, default=None)


def has_columns(path: Path, required: Sequence[str]) -> bool:
    """Whether a file is a table with these columns."""
    try:
        return find_header(TextTable(path), required) is not None
    except AuricleError:
        return False


def write_csv(
    frame: pd.DataFrame, file: Path | TextIO, *, separator: str = ",", header: bool = True
) -> None:
    """Write a CSV file, or more lines of an open one, in which no text can run as a formula."""
    texts = frame.select_dtypes(exclude=["number", "bool"])
    guarded = frame.assign(**{str(name): _guarded(texts[name]) for name in texts})
    guarded = guarded.rename(columns=_inert)
    guarded.to_csv(file, sep=separator, header=header, index=False, lineterminator="\n")


def unguarded(text: str) -> str:
    """A text without the guard that `write_csv` puts before a formula."""
    return text[1:] if _inert(text[1:]) == text else text


def _guarded(column: pd.Series) -> pd.Series:
    """A file of scores repeats a few names millions of times, so each is looked at once."""
    formulas = [value for value in column.dropna().unique() if _inert(value) is not value]
    return column.map(_inert) if formulas else column


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. Signed numbers are left alone."""
    starts_formula = isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.]+%?$)", value)
    return f"'{value}" if starts_formula else value
