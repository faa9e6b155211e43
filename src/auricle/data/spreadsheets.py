"""Tables from and for spreadsheets. Text stays text both ways."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from auricle.errors import AuricleError

_DELIMITERS = ",;\t"
_LINES_ABOVE_HEADER = 20


def read_spreadsheet(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """The rows below the first line that names the required columns, indexed by line number."""
    lines = io.StringIO(_read_text(path), newline=None).readlines()
    start, delimiter, header = _find_header(path, lines, required)
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise AuricleError(f"{path} has two columns called '{min(repeated)}'. Rename one.")
    rows = {}
    for line, cells in _records(path, lines, start + 1, delimiter):
        if not any(cells) or [cell.lower() for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            raise AuricleError(
                f"{path}, line {line}: there are more values than columns. "
                f"Put quotes around a value that contains {delimiter!r}."
            )
        row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        if empty := [name for name in required if not row[name]]:
            raise AuricleError(
                f"{path}, line {line}: '{empty[0]}' is empty. Fill it in or delete the row."
            )
        rows[line] = row
    return pd.DataFrame(
        list(rows.values()), index=list(rows), columns=list(filter(None, header)), dtype=str
    )


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    frame.map(_inert).rename(columns=_inert).to_csv(path, index=False, lineterminator="\n")


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. Signed numbers are left alone."""
    starts_formula = isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.]+%?$)", value)
    return f"'{value}" if starts_formula else value


def _records(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield start + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise AuricleError(
            f"{path}, line {start + reader.line_num}: {error}. Check the quotes up to there."
        ) from None


def _read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return content.decode("utf-16")
        try:
            return content.decode("utf-8-sig")
        except UnicodeDecodeError:
            return content.decode("cp1252")
    except (OSError, UnicodeDecodeError) as error:
        raise AuricleError(f"{path} can't be read ({error}). Save it as UTF-8 CSV.") from None


def _find_header(
    path: Path, lines: list[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip().lower() for cell in cells]
            if set(required) <= set(header):
                return number, delimiter, header
    raise AuricleError(
        f"{path} has no header with the columns {' and '.join(required)}. "
        "Add one, separated by commas, semicolons or tabs."
    )
