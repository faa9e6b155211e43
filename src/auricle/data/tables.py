"""The one reader of users' tables. It gives every cell as text, with its line's number.

What the lines and columns mean is for `spreadsheets`, `pair_lists` and `score_files` to say.
"""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auricle.errors import AuricleError
from auricle.files import require_at_most
from auricle.text_files import as_text

MOST_BYTES = 2**28  # of a list of images; a million take about half of that
MOST_COLUMNS = 10_000
TOP_LINES = 20  # within which a table starts, below any title
SPACES = " "  # as a separator, any run of spaces or tabs

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_BLOCK_CHARACTERS, _BLOCK_ROWS = 2**23, 2**16

_Block = tuple[Any, Any]  # some rows' line numbers, and each one's list of cells


class TextTable:
    """A file of lines and cells, as editors, spreadsheets and programs save them."""

    def __init__(self, path: Path, most_bytes: int = MOST_BYTES) -> None:
        text = read_text(path, most_bytes)
        self.path = path
        self._text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def top(self, separator: str, lines: int = 5 * TOP_LINES) -> dict[int, list[str]]:
        """The cells of the first lines that have any, by number, to tell the table's form by."""
        found = {}
        numbered = enumerate(self._text[: 2**20].split("\n", 100 * lines)[: 100 * lines], 1)
        for number, line in islice(((n, line) for n, line in numbered if line.strip()), lines):
            cells = next(_csv_rows([line[: csv.field_size_limit()]], separator, strict=False))
            if cells := _trimmed(cells):
                found[number] = cells
        return found

    def cells(self, separator: str, first_line: int = 1) -> pd.DataFrame:
        """The rows from this line on that aren't empty, indexed by line. Short rows get blanks."""
        start = 0
        for _ in range(first_line - 1):
            start = self._text.find("\n", start) + 1 or len(self._text)
        is_quoted = self._text.find('"', start) >= 0
        blocks = (self._quoted_blocks if is_quoted else self._plain_blocks)(separator, start)
        frames, rows, width = [], 0, 0
        for numbers, lists in blocks:
            lengths = pc.list_value_length(lists).to_numpy()
            rows, width = rows + len(lengths), max(width, lengths.max())
            # Filling all rows up to one very long line would take far more memory than the file.
            if width > MOST_COLUMNS or rows * width > 4 * len(self._text) + 10**6:
                raise AuricleError(
                    f"{self.path} has a line of {width:,} cells. A table can have {MOST_COLUMNS:,} "
                    "columns, and about as many in each line. Check that it is the right file."
                )
            frames.append(_frame(numbers + first_line - 1, lists, lengths))
        table = pd.concat(frames).fillna("") if frames else pd.DataFrame()
        while len(table.columns) and (table[table.columns[-1]] == "").all():
            table = table.iloc[:, :-1]
        return table

    def _plain_blocks(self, separator: str, start: int) -> Iterator[_Block]:
        done = 0
        while start < len(self._text):
            end = self._text.find("\n", start + _BLOCK_CHARACTERS) % (len(self._text) + 1)
            block = pa.array([self._text[start:end]], pa.large_string())
            lines = pc.split_pattern(block, "\n").flatten()
            if separator == SPACES:
                lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
            else:
                lists = pc.split_pattern(lines, separator)
            yield np.arange(1, len(lines) + 1) + done, lists
            start, done = end + 1, done + len(lines)

    def _quoted_blocks(self, separator: str, start: int) -> Iterator[_Block]:
        """Slower, since a quoted cell may hold separators and line ends."""
        lines = io.StringIO(self._text[start:])
        reader, above = _csv_rows(lines, separator, strict=True), self._text.count("\n", 0, start)
        try:
            while rows := [(reader.line_num, row) for row in islice(reader, _BLOCK_ROWS)]:
                numbers, cells = zip(*rows, strict=True)
                yield np.array(numbers), pa.array(cells, pa.list_(pa.large_string()))
        except csv.Error as error:
            raise AuricleError(
                f"{self.path}, line {above + reader.line_num}: {error}. "
                "Check the quotes up to there."
            ) from None


def read_text(path: Path, most_bytes: int = MOST_BYTES) -> str:
    """Read a text file in any of the encodings that spreadsheets and editors save."""
    try:
        require_at_most(path, most_bytes)
        content = path.read_bytes()
    except OSError as error:
        raise AuricleError(f"{path} can't be opened: {error.strerror}. Check the path.") from None
    if content.startswith(_WORKBOOK_MAGIC):
        raise AuricleError(f"{path} is a workbook or an archive. Save the sheet as UTF-8 CSV.")
    return as_text(content, path)


def first_where(is_bad: pd.Series) -> int | None:
    """The number of the first line for which this is true, if there is one."""
    return int(is_bad.index[int(is_bad.argmax())]) if is_bad.any() else None


def is_pandas_header(row: list[str]) -> bool:
    """Whether a line is what pandas writes for unnamed columns: `,0,1`, or `0,1` with no index."""
    names = row if row[0] else row[1:]
    return len(row) > 1 and names == list(map(str, range(len(names))))


def _csv_rows(lines: Any, separator: str, strict: bool) -> Any:
    if separator == SPACES:
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _frame(numbers: Any, lists: Any, lengths: Any) -> pd.DataFrame:
    values, starts = pc.utf8_trim_whitespace(lists.flatten()), lengths.cumsum() - lengths
    columns, has_text = {}, np.zeros(len(lengths), bool)
    for place in range(lengths.max()):
        column = values.take(pa.array(starts + place, mask=lengths <= place)).fill_null("")
        has_text |= pc.binary_length(column).to_numpy() > 0
        columns[place] = pd.array(column, TEXT)
    frame = pd.DataFrame(columns, numbers)
    return frame if has_text.all() else frame[has_text]
