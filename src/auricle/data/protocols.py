"""Protocol files: lists of images with roles, and lists of pairs, with the images' checksums."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.data.external import path_matcher
from auricle.data.spreadsheets import read_lines, read_spreadsheet, records
from auricle.errors import AuricleError

Checksums = Mapping[str, str]  # each file's SHA-256, by its path
_ANSWERS = {
    "1": True,
    "true": True,
    "genuine": True,
    "0": False,
    "-1": False,
    "false": False,
    "impostor": False,
}
_PAIR_COLUMNS = ["first", "second", "genuine", "fold"]


class ImageFinder:
    """Finds the images that a protocol file names among a set's paths."""

    def __init__(
        self, paths: Sequence[str], checksums: Checksums | None = None, within: str = "the set"
    ) -> None:
        self._paths, self._checksums, self._within = list(paths), checksums or {}, within
        self._match = path_matcher(self._paths, within)

    def rows(self, file: Path, paths: pd.Series, checksums: pd.Series | None) -> NDArray[np.intp]:
        """Each path's row. Both columns are indexed by the file's lines."""
        found = {path: self._match(path) for path in paths.unique()}
        for line, path in paths[paths.map(found).isna()][:1].items():
            raise AuricleError(
                f"{file}, line {line}: {self._within} has no image {path}. Correct the path, or "
                "remove the line if the image was left out."
            )
        rows = paths.map(found).to_numpy(np.intp)
        for line, path, row, wanted in zip(
            paths.index, paths, rows, [] if checksums is None else checksums, strict=False
        ):
            if wanted and self._checksums.get(self._paths[row], wanted.lower()) != wanted.lower():
                raise AuricleError(
                    f"{file}, line {line}: {path} differs from the file that the protocol "
                    "was made with. Get that file, or remove the protocol's checksums."
                )
        return rows


def read_roles(file: Path, finder: ImageFinder, roles: Sequence[str]) -> pd.DataFrame:
    """A list of images with the columns `row`, `role` and `draw`, which is empty if it has none."""
    table = read_spreadsheet(file, ["path", "role"])
    rows = finder.rows(file, table["path"], table.get("sha256"))
    table = table.assign(row=rows, role=checked_roles(table["role"], roles, file))
    table = table.assign(draw=table.get("draw", ""))
    for line in table.index[table.duplicated(["row", "draw"])][:1]:
        raise AuricleError(f"{file}, line {line}: {table['path'][line]} is listed twice. Keep one.")
    if table.empty:
        raise AuricleError(f"{file} lists no image. Check that it is the right file.")
    return table[["row", "role", "draw"]]


def checked_roles(
    written: pd.Series, roles: Sequence[str], source: object, unit: str = "line"
) -> pd.Series:
    """A column of roles in lower case, or an error that names the first stray by its index."""
    spelled = written.fillna("").astype(str).str.strip().str.lower()
    for place in written.index[~spelled.isin(roles)][:1]:
        raise AuricleError(
            f"{source}, {unit} {place}: the role '{written[place]}' is neither "
            f"{' nor '.join(roles)}. Write one of these."
        )
    return spelled


def read_pairs(file: Path, finder: ImageFinder) -> pd.DataFrame:
    """A list of pairs: the rows `first` and `second`, and `genuine` and `fold` if it has those.

    Without a header, its fields are in that order.
    """
    table = _pairs_as_text(file)
    pairs = pd.DataFrame(index=table.index)
    for side in _PAIR_COLUMNS[:2]:
        pairs[side] = finder.rows(file, table[side], table.get(f"{side}_sha256"))
    if "genuine" in table:
        numbers = pd.to_numeric(table["genuine"], errors="coerce").map("{:g}".format)
        answers = table["genuine"].str.lower().map(_ANSWERS).combine_first(numbers.map(_ANSWERS))
        for line in answers.index[answers.isna()][:1]:
            raise AuricleError(
                f"{file}, line {line}: '{table['genuine'][line]}' doesn't say whether the pair is "
                "genuine. Write 1 or 0."
            )
        pairs["genuine"] = answers.astype(bool)
    return pairs.join(table.filter(["fold"]))


def _pairs_as_text(file: Path) -> pd.DataFrame:
    lines = read_lines(file)
    first = next((line for line in lines if line.strip()), "")[: csv.field_size_limit()]
    delimiter = next((each for each in "\t;," if each in first), " ")
    rows = {line: cells for line, cells in records(file, lines, 0, delimiter) if any(cells)}
    for cells in rows.values():
        while not cells[-1]:
            cells.pop()
    top = next(iter(rows.values()), [])
    is_header = not any(set(cell) & set("./\\") or cell.lower() in ("0", "1") for cell in top)
    names = _named(rows.pop(next(iter(rows)))) if rows and is_header else _PAIR_COLUMNS[: len(top)]
    if not rows:
        raise AuricleError(f"{file} lists no pair. Write a line of two paths for each.")
    for line, cells in rows.items():
        if len(cells) != len(names) or len(cells) < 2 or not all(cells):
            raise AuricleError(
                f"{file}, line {line}: each line needs the same fields. Those are two paths, "
                "perhaps 1 or 0 for a genuine pair, and perhaps a fold."
            )
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=str)


def _named(header: list[str]) -> list[str]:
    """Ours keep their meaning. Any other names are taken in order, as lists differ in them."""
    ours = [*_PAIR_COLUMNS, "first_sha256", "second_sha256"]
    names = [name.lower() for name in header]
    free = iter([name for name in _PAIR_COLUMNS[:3] if name not in names])
    kept = [name if name in ours and name not in names[:n] else "" for n, name in enumerate(names)]
    return [name or next(free, f"unused {n}") for n, name in enumerate(kept)]
