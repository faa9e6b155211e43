"""Tables from and for spreadsheets. Text stays text both ways."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from auricle.data.spelling import plain
from auricle.errors import AuricleError
from auricle.text_files import as_text

_DELIMITERS = ",;\t"
_LINES_ABOVE_HEADER = 20
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls


def read_spreadsheet(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """The rows below the first line that names the required columns, indexed by line number."""
    lines = read_lines(path)
    start, delimiter, header = find_header(path, lines, required)
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise AuricleError(f"{path} has two columns called '{min(repeated)}'. Rename one.")
    rows = {}
    for line, cells in records(path, lines, start + 1, delimiter):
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
        if "subject" in row:
            row["subject"] = plain(row["subject"])
        rows[line] = row
    return pd.DataFrame(
        list(rows.values()), index=list(rows), columns=list(filter(None, header)), dtype=str
    )


def has_columns(path: Path, required: Sequence[str]) -> bool:
    """Whether a file is a table with these columns."""
    try:
        find_header(path, io.StringIO(read_text(path), None), required)
    except AuricleError:
        return False
    return True


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a CSV file in which no text can run as a spreadsheet's formula."""
    frame.map(_inert).rename(columns=_inert).to_csv(path, index=False, lineterminator="\n")


def unguarded(text: str) -> str:
    """A text without the guard that `write_csv` puts before a formula."""
    return text[1:] if _inert(text[1:]) == text else text


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. Signed numbers are left alone."""
    starts_formula = isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.]+%?$)", value)
    return f"'{value}" if starts_formula else value


def records(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells, from the line after `start` lines on."""
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield start + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise AuricleError(
            f"{path}, line {start + reader.line_num}: {error}. Check the quotes up to there."
        ) from None


def read_lines(path: Path) -> list[str]:
    """A text file's lines, whatever ends them."""
    return io.StringIO(read_text(path), newline=None).readlines()


def read_text(path: Path) -> str:
    """Read a text file in any of the encodings that spreadsheets and editors save."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise AuricleError(f"{path} can't be opened: {error.strerror}. Check the path.") from None
    if content.startswith(_WORKBOOK_MAGIC):
        raise AuricleError(f"{path} is a workbook or an archive. Save the sheet as UTF-8 CSV.")
    return as_text(content, path)


def find_header(
    path: Path, lines: Iterable[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    """The number from 0, the delimiter and the names of the first line with these columns."""
    for number, line in enumerate(islice(lines, _LINES_ABOVE_HEADER)):
        for delimiter in _DELIMITERS:
            start = line[: csv.field_size_limit()]
            cells = next(csv.reader([start], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip().lower() for cell in cells]
            if set(required) <= set(header):
                return number, delimiter, header
    columns = "columns" if len(required) > 1 else "column"
    raise AuricleError(
        f"{path} has no header with the {columns} {' and '.join(required)}. "
        "Add one, separated by commas, semicolons or tabs."
    )
