"""Protocol files: lists of images, with their roles and checksums."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.data.external import path_matcher
from auricle.data.pseudonyms import BY_CHECKSUM, named_by_checksum
from auricle.data.spelling import folded
from auricle.data.spreadsheets import read_spreadsheet
from auricle.data.tables import first_where
from auricle.errors import AuricleError

Checksums = Mapping[str, str]  # each file's SHA-256, by its path


class ImageFinder:
    """Finds the images that a protocol file names among a set's paths."""

    def __init__(
        self, paths: Sequence[str], checksums: Checksums | None = None, within: str = "the set"
    ) -> None:
        self._paths, self._checksums, self._within = list(paths), checksums or {}, within
        self._match = path_matcher(self._paths, within)

    @property
    def example(self) -> str:
        return self._paths[0]

    def has(self, path: str) -> bool:
        """Whether a cell names one of the images."""
        try:
            return bool(path) and self._row(path) is not None
        except AuricleError:  # it fits two, which `rows` says
            return True

    def path_with_stem(self, stem: str) -> str:
        """The one image that is so named in any folder, or else the name itself."""
        found = self._by_stem.get(folded(stem), [])
        return found[0] if len(found) == 1 else stem

    def rows(self, file: Path, paths: pd.Series, checksums: pd.Series | None) -> NDArray[np.intp]:
        """Each path's row. Both columns are indexed by the file's lines."""
        codes, written = paths.factorize()
        found = pd.Series(np.array(list(map(self._row, written)), float)[codes], paths.index)
        if line := first_where(found.isna()):
            remedy = "Correct the path, or remove the line if the image was left out."
            if paths[line].startswith(BY_CHECKSUM):
                remedy = "Get the file with that checksum, or remove the line."
            raise AuricleError(
                f"{file}, line {line}: {self._within} has no image {paths[line]}. {remedy}"
            )
        rows = found.to_numpy(np.intp)
        for line, path, row, wanted in zip(
            paths.index, paths, rows, [] if checksums is None else checksums, strict=False
        ):
            if wanted and self._checksums.get(self._paths[row], wanted.lower()) != wanted.lower():
                raise AuricleError(
                    f"{file}, line {line}: {path} differs from the file that the protocol "
                    "was made with. Get that file, or remove the protocol's checksums."
                )
        return rows

    def _row(self, path: str) -> int | None:
        if path.startswith(BY_CHECKSUM):
            return self._by_checksum.get(path)
        row = self._match(path)
        # NumPy and pandas may write a numeric id as a float.
        if row is None and re.fullmatch(r"\d+\.\d+(e\+\d\d)?", path) and float(path) % 1 == 0:
            return self._match(str(int(float(path))))
        return row

    @cached_property
    def _by_checksum(self) -> dict[str, int]:
        if not self._checksums:
            raise AuricleError(
                f"The list names images by their checksums, and {self._within} has none. Give it "
                "a column `sha256`, as `auricle embed` does."
            )
        known = ((row, self._checksums.get(path)) for row, path in enumerate(self._paths))
        return {named_by_checksum(checksum): row for row, checksum in known if checksum}

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._paths:
            paths[folded(PurePosixPath(path).stem)].append(path)
        return paths


def read_roles(file: Path, finder: ImageFinder, roles: Sequence[str]) -> pd.DataFrame:
    """A list of images with the columns `row`, `role` and `draw`, which is empty if it has none."""
    table = read_spreadsheet(file, ["path", "role"])
    rows = finder.rows(file, table["path"], table.get("sha256"))
    table = table.assign(row=rows, role=checked_roles(table["role"], roles, file))
    table = table.assign(draw=table.get("draw", ""))
    if line := first_where(table.duplicated(["row", "draw"])):
        raise AuricleError(f"{file}, line {line}: {table['path'][line]} is listed twice. Keep one.")
    if table.empty:
        raise AuricleError(f"{file} lists no image. Check that it is the right file.")
    return table[["row", "role", "draw"]]


def checked_roles(
    written: pd.Series, roles: Sequence[str], source: object, unit: str = "line"
) -> pd.Series:
    """A column of roles in lower case, or an error that names the first stray by its index."""
    spelled = written.fillna("").astype(str).str.strip().str.lower()
    strays = written.index[~spelled.isin(roles)]
    if len(strays):
        place = strays[0]
        raise AuricleError(
            f"{source}, {unit} {place}: the role '{written[place]}' is neither "
            f"{' nor '.join(roles)}. Write one of these."
        )
    return spelled
