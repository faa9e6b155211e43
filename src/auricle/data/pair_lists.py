"""Reading lists of pairs of images, as UERC, LFW, IJB, DeepFace, pandas and NumPy write them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.data.protocols import ImageFinder
from auricle.data.spelling import ANSWER_COLUMNS, answer_named, shape_of, with_underscores
from auricle.data.tables import SPACES, TOP_LINES, TextTable, first_where, is_pandas_header
from auricle.errors import AuricleError

MOST_BYTES = 2**31  # ten million pairs with their checksums

_IN_ORDER = ["first", "second", "genuine", "fold"]
_NAMES = {
    **{name: name for name in ("first", "second", "first_sha256", "second_sha256")},
    **dict.fromkeys(ANSWER_COLUMNS, "genuine"),
    **dict.fromkeys(("fold", "fold_id", "folds"), "fold"),
}
_REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments", "description")
_PATH = re.compile(r"[/\\].*\.\w+$|\.(jpe?g|png|bmp|tiff?)$", re.I)
_FORM = "two paths, perhaps 1 or 0 for a genuine pair, and perhaps a fold"


def read_pairs(file: Path, finder: ImageFinder) -> pd.DataFrame:
    """The rows `first` and `second`, with `genuine` and `fold` if it has those, indexed by line.

    `first_name` and `second_name` are the images as the list has them.
    `has_checksums` in its `attrs` says whether the list is one of auricle's protocols.
    """
    text = TextTable(file, MOST_BYTES)
    table = _lfws_pairs(text, finder)
    table = _named_columns(text, finder) if table is None else table
    pairs = pd.DataFrame(index=table.index)
    for side in ("first", "second"):
        pairs[side] = finder.rows(file, table[side], table.get(f"{side}_sha256"))
        pairs[f"{side}_name"] = table[side].astype("category")
    if "genuine" in table:
        answers = _answers(table["genuine"])
        if line := first_where(answers.isna()):
            raise AuricleError(
                f"{file}, line {line}: '{table['genuine'][line]}' doesn't say whether the pair is "
                "genuine. Write 1 or 0."
            )
        pairs["genuine"] = answers.astype(bool)
    pairs = pairs.join(table.filter(["fold"]))
    pairs.attrs["has_checksums"] = "first_sha256" in table
    return pairs


def _answers(column: pd.Series) -> pd.Series:
    return column.map({written: answer_named(written) for written in column.unique()})


def _named_columns(text: TextTable, finder: ImageFinder) -> pd.DataFrame:
    """The separator is that under which most cells name an image."""
    file, tops = text.path, {sep: text.top(sep) for sep in ("\t", ";", ",", SPACES)}
    separator = max(
        tops, key=lambda sep: sum(_images_in(row, finder) for row in tops[sep].values())
    )
    top = {n: row for n, row in tops[separator].items() if not _is_comment(row[0], finder)}
    start, header = _start(file, top, finder, separator)
    table = text.cells(separator, start)
    comments = [
        cell for cell in table[0][table[0].str.startswith("#")] if _is_comment(cell, finder)
    ]
    table = table[~table[0].isin(comments)]
    if header:  # lists that were joined repeat it
        table = table[~table.iloc[:, : len(header)].eq(header[: table.shape[1]]).all(axis=1)]
    width = len(header or top[start])
    is_filled = table.reindex(columns=range(max(width, table.shape[1])), fill_value="") != ""
    needed = [n for n in range(width) if not header or with_underscores(header[n]) not in _REMARKS]
    is_ragged = ~is_filled[needed].all(axis=1) | is_filled.iloc[:, width:].any(axis=1)
    if line := first_where(is_ragged | (width < 2)):
        raise AuricleError(
            f"{file}, line {line}: each line needs the same fields. Those are {_FORM}."
        )
    if header:
        names = _meanings(file, header, table, finder)
        return table[list(names)].rename(columns=names)
    if width > len(_IN_ORDER):
        raise AuricleError(f"{file}, line {start}: it has {width} fields, and a list has {_FORM}.")
    return table.iloc[:, :width].set_axis(_IN_ORDER[:width], axis=1)


def _images_in(row: list[str], finder: ImageFinder) -> int:
    return sum(map(finder.has, row))


def _is_comment(cell: str, finder: ImageFinder) -> bool:
    return cell.startswith("#") and not finder.has(cell)


def _start(
    file: Path, top: dict[int, list[str]], finder: ImageFinder, separator: str
) -> tuple[int, list[str] | None]:
    """The line of the first pair, and the header above it. Any line above that is a title."""
    rows = list(top.values())
    shapes = {shape_of(cell) for row in rows[1:] or rows for cell in row if finder.has(cell)}
    header: list[str] | None = None
    for line, row, below in zip(list(top)[:TOP_LINES], rows, [*rows[1:], []], strict=False):
        is_numbered = header is None and separator == "," and is_pandas_header(row)
        if is_numbered and row == ["0", "1"] and _images_in(row, finder) == 2:
            raise AuricleError(
                f"{file}, line {line}: 0,1 is either a pair or the header that pandas writes. "
                "Start the file with the header first,second, in its place or above it."
            )
        # By their looks too, or a pair whose images are mistyped would pass for a header.
        like_images = sum(shape_of(cell) in shapes or bool(_PATH.search(cell)) for cell in row)
        is_pair = like_images >= 2 or (like_images == 1 and len(row) == len(below))
        if (is_pair or _is_named(header)) and not (_is_named(row) or is_numbered):
            return line, header if header and len(header) >= len(row) else None
        header = row if len(row) > 1 and (separator != SPACES or len(row) == len(below)) else None
    raise AuricleError(
        f"{file} lists no pair of the images that the labels name, such as {finder.example}. "
        f"Write a line for each pair, with {_FORM}."
    )


def _is_named(row: list[str] | None) -> bool:
    """Whether a line has a name that only a header would have."""
    return any(
        with_underscores(cell) in _NAMES and answer_named(cell) is None for cell in row or []
    )


def _meanings(
    file: Path, header: list[str], table: pd.DataFrame, finder: ImageFinder
) -> dict[int, str]:
    """Each column's meaning, by its name or else by what it holds. pandas' index has none."""
    names = dict(enumerate(map(with_underscores, header)))
    names = {place: name for place, name in names.items() if name not in _REMARKS}
    if names.get(0) in ("", "index", "unnamed:_0") and len(names) > 2:
        del names[0]
    if all(map(str.isdecimal, names.values())) and len(names) <= len(_IN_ORDER):
        return dict(zip(names, _IN_ORDER, strict=False))
    meanings = {place: _NAMES[name] for place, name in names.items() if name in _NAMES}
    unknown = [place for place in names if place not in meanings]
    are_answers = [place for place in unknown if _answers(table[place]).notna().all()]
    images = [place for place in unknown if any(map(finder.has, table[place][:TOP_LINES]))]
    lacking = [side for side in ("first", "second") if side not in meanings.values()]
    images = [p for p in images if p not in are_answers] if len(images) > len(lacking) else images
    if len(images) != len(lacking):
        raise AuricleError(
            f"{file}: it isn't clear which of the columns {', '.join(header)} hold a pair's "
            "images. Call those two `first` and `second`."
        )
    meanings |= dict(zip(images, lacking, strict=True))
    left = [place for place in names if place not in meanings]
    if len(left) == 1 and left == are_answers[-1:] and "genuine" not in meanings.values():
        meanings[left.pop()] = "genuine"  # which is then held against the labels
    if left:
        raise AuricleError(
            f"{file}: the column '{header[left[0]]}' could hold folds, or be no part of the pairs. "
            "Call it `fold`, or remove it. A column `genuine` says which pairs are of one person."
        )
    for place, meaning in meanings.items():
        if twins := [p for p in meanings if meanings[p] == meaning and p != place]:
            raise AuricleError(
                f"{file}: both '{header[place]}' and '{header[twins[0]]}' could be the column "
                f"`{meaning}`. Remove one."
            )
    return meanings


def _lfws_pairs(text: TextTable, finder: ImageFinder) -> pd.DataFrame | None:
    """LFW's pairs.txt has a line of counts, and then `name 1 2` or `name 1 other 2` for a pair."""
    for separator in ("\t", SPACES, ",", ";"):
        top = list(text.top(separator).items())
        has_counts = bool(top) and len(top[0][1]) <= 2 and all(map(str.isdecimal, top[0][1]))
        rows = [row for _, row in top[has_counts:]]
        if rows and all(_is_lfws(row) and not finder.has(row[0]) for row in rows):
            break
    else:
        return None
    file, cells = text.path, text.cells(separator, top[has_counts][0])
    paths = {}
    for line, row in zip(cells.index, cells.to_numpy().tolist(), strict=True):
        if not _is_lfws(row := list(filter(None, row))):
            raise AuricleError(
                f"{file}, line {line}: LFW's form has `name 1 2` or `name 1 other 2` on each line."
            )
        other = row[0] if len(row) == 3 else row[2]
        stems = f"{row[0]}_{int(row[1]):04}", f"{other}_{int(row[-1]):04}"
        paths[line] = [*map(finder.path_with_stem, stems), str(int(len(row) == 3))]
    table = pd.DataFrame.from_dict(paths, "index", columns=_IN_ORDER[:3])
    if not has_counts:
        return table
    folds, of_each_kind = map(int, ["1", *top[0][1]][-2:])
    if len(table) != 2 * folds * of_each_kind:
        raise AuricleError(
            f"{file}, line {top[0][0]}: in LFW's form, these counts promise "
            f"{2 * folds * of_each_kind:,} pairs, but {len(table):,} follow. Correct the counts."
        )
    return table.assign(fold=np.arange(len(table)) // (2 * of_each_kind)) if folds > 1 else table


def _is_lfws(row: list[str]) -> bool:
    return (
        len(row) in (3, 4) and row[1].isdecimal() and row[-1].isdecimal() and not row[0].isdecimal()
    )
