"""Reading PyEER's and bob's files of scores. A score that is NaN is a failure to acquire."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from auricle.data.spelling import (
    ANSWER_COLUMNS,
    answer_named,
    folded,
    plain,
    shape_of,
    with_underscores,
)
from auricle.data.spreadsheets import find_header, named_rows
from auricle.data.tables import SPACES, TOP_LINES, TextTable, first_where, is_pandas_header
from auricle.errors import AuricleError

MOST_BYTES = 2**32
BOB_COLUMNS = {"bio_ref_subject_id": "claimed", "probe_subject_id": "real", "score": "score"}
_PROBE_COLUMNS = ("probe_key", "probe_template_id", "probe_reference_id")
_BY_WIDTH = {
    2: ["label", "score"],
    4: ["claimed", "real", "probe", "score"],
    5: ["claimed", "model", "real", "probe", "score"],
}
_SCORE_COLUMN = re.compile(r"(.*[ _])?(scores?|similarity|distance|cosine)")
_DECIMAL_COMMA = re.compile(r"(^|\s)-?\d+,\d+(e\S+)?$", re.I)
_MISTYPED = re.compile(r"(?i)\D*\d*[.,]\d+\D*|n/?a|none|null|-|#.*")
_COMMENT = r"#(?:$|[^A-Z]|[A-Z][a-z]|[A-Z]+(?: |$))"  # and not a spreadsheet's #N/A or #DIV/0!
_TOTALS = ("total", "totals", "sum", "mean", "average")
_NUMBER = r"(?i)[+−-]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?|nan|inf(?:inity)?)"


def read_score_list(path: Path) -> NDArray[np.float64]:
    """The scores of one kind of pair. As in PyEER's files, ids may stand before each."""
    table, header = _score_table(TextTable(path, MOST_BYTES))
    scores = _numbers(table.pop("score"), path)
    for name, column in table.items():
        kinds = set(map(answer_named, column[:100_000].unique()))
        is_label = header[name] in ANSWER_COLUMNS if header else table.shape[1] == 1
        if is_label and kinds == {True, False} and len(table) > 2:
            raise AuricleError(
                f"{path} marks some pairs as genuine and some as impostors. Give it as --scores."
            )
    if not header or all(name.isdecimal() for name in header.values() if name):
        ids = [name for name in table if header.get(name) != ""]  # all but pandas' index
        _require_ids(table[ids][:1000], scores[:1000], path)
    return scores


def read_comparisons(path: Path, with_references: bool = False) -> pd.DataFrame:
    """One of bob's files, or a table of labels and scores, with the columns `genuine` and `score`.

    If it names its probes, it also has `claimed`, `real` and `probe`. `with_references` adds
    the column `reference` for the other image, where bob's CSV has that.
    """
    text = TextTable(path, MOST_BYTES)
    table = (
        _bobs_csv(text, with_references)
        if find_header(text, list(BOB_COLUMNS))
        else _bobs_columns(text)
    )
    for column in table.columns.drop("score"):
        if line := first_where(table[column] == ""):
            raise AuricleError(f"{path}, line {line}: a field is empty. Fill it in.")
    scores = _numbers(table["score"], path)
    if "label" not in table:
        for column in ("claimed", "real"):
            codes, names = table[column].factorize()
            table[column] = pd.Index(names).map(plain).take(codes)
        return table.assign(genuine=table["claimed"] == table["real"], score=scores)
    codes, written = table["label"].factorize()
    answers = pd.Series(np.array(list(map(answer_named, written)), float)[codes], table.index)
    if line := first_where(answers.isna()):
        raise AuricleError(
            f"{path}, line {line}: '{table['label'][line]}' is no label. Write 1 for a genuine "
            "pair and -1 for an impostor pair."
        )
    return pd.DataFrame({"genuine": answers == 1, "score": scores})


def _bobs_csv(text: TextTable, with_references: bool) -> pd.DataFrame:
    table = named_rows(text, list(BOB_COLUMNS)).rename(columns=with_underscores)
    probe = [name for name in _PROBE_COLUMNS if name in table][:1]
    names = BOB_COLUMNS | dict.fromkeys(probe, "probe")
    if with_references and "bio_ref_template_id" in table:
        names["bio_ref_template_id"] = "reference"
    return table[list(names)].rename(columns=names)


def _bobs_columns(text: TextTable) -> pd.DataFrame:
    table, header = _score_table(text)
    labels = [place for place, name in header.items() if name in ANSWER_COLUMNS]
    if len(labels) == 1:
        return table[[*labels, "score"]].set_axis(_BY_WIDTH[2], axis=1)
    table = table.drop(columns=[0] if header.get(0) == "" else [])  # pandas' index
    if table.shape[1] not in _BY_WIDTH:
        raise AuricleError(
            f"{text.path}, line {table.index[0]}: bob's files have 2, 4 or 5 fields, or are CSV "
            f"with the columns {', '.join(BOB_COLUMNS)}. A table with the columns label and score "
            "works too. Give PyEER's two files as --genuine and --impostor."
        )
    first_name = next(filter(None, header.values()), "0")
    if table.shape[1] > 2 and not re.match("claim|ref|gall|enrol|0$", first_name):
        raise AuricleError(
            f"{text.path}: it isn't clear which of its columns hold the two subjects. Call them "
            "bio_ref_subject_id and probe_subject_id, or add a column `label` with 1 and 0."
        )
    return table.set_axis(_BY_WIDTH[table.shape[1]], axis=1)


def _score_table(text: TextTable) -> tuple[pd.DataFrame, dict[object, str]]:
    """The rows, whose last column is `score`, and the other columns' names if it has a header."""
    path, separator = text.path, _separator(text)
    top = _without_comments(text.top(separator))
    start, names = _start(path, top, separator)
    table = text.cells(separator, start)
    table = table[~is_comment] if (is_comment := table[0].str.match(_COMMENT)).any() else table
    width = len(names or top[start])
    table = table.reindex(columns=range(max(width, table.shape[1])), fill_value="")
    named = [place for place, name in enumerate(names) if _SCORE_COLUMN.fullmatch(name)]
    if len(named) > 1:
        raise AuricleError(
            f"{path}: the scores are either in '{names[named[0]]}' or in '{names[named[1]]}'. "
            "Remove one of the two columns."
        )
    place = named[0] if named else width - 1
    if table.shape[1] > 1:
        # A failure to acquire may stand alone on its line.
        is_lone = (table[1] == "") & (table[0].str.lower() == "nan")
        table[place] = table[place].mask(is_lone, "nan")
        if line := first_where((table.iloc[:, width:] != "").any(axis=1) | (table[place] == "")):
            raise AuricleError(
                f"{path}, line {line}: it has no score, or other fields than line {start}. Give "
                "each line as many, and write nan for a failure to acquire."
            )
    if len(table) and folded(table[0].iloc[-1]).rstrip(":") in _TOTALS:
        raise AuricleError(f"{path}, line {table.index[-1]}: this sums the others up. Remove it.")
    table = table.iloc[:, :width].drop(columns=place).assign(score=table[place])
    return table, {number: name for number, name in enumerate(names) if number != place}


def _separator(text: TextTable) -> str:
    """The first that divides most lines and leaves a number in them, or else spaces."""
    for separator in ("\t", ";", ","):
        rows = list(_without_comments(text.top(separator)).values())
        divided = [row for row in rows if len(row) > 1]
        if 2 * len(divided) <= len(rows) or not any(map(_is_number, divided[-1])):
            continue
        if separator == "," and all(_DECIMAL_COMMA.search(",".join(row)) for row in divided):
            raise AuricleError(
                f"{text.path}: '{','.join(divided[0])}' has either a decimal comma or two fields. "
                "Write scores with a decimal point, or separate fields with tabs."
            )
        return separator
    return SPACES


def _without_comments(top: dict[int, list[str]]) -> dict[int, list[str]]:
    return {line: row for line, row in top.items() if not re.match(_COMMENT, row[0])}


def _start(path: Path, top: dict[int, list[str]], separator: str) -> tuple[int, list[str]]:
    """The line of the first score, and the header's names. Any line above those is a title."""
    rows, header = list(top.values()), list[str]()
    for place, (line, row) in enumerate(list(top.items())[:TOP_LINES]):
        below = rows[place + 1 :]
        is_as_wide = not below or len(row) in map(len, below) or _is_lone_failure(below[0])
        is_numbered = separator == "," and is_pandas_header(row) and row != ["0", "1"]
        follows_names = _names_scores(header) and not _names_scores(list(map(folded, row)))
        if not (follows_names or _is_meant_as_data(row, below)) or (is_numbered and not header):
            header = (
                list(map(folded, row)) if is_as_wide or (separator != SPACES and row[1:]) else []
            )
            continue
        if len(header) >= len(row) or follows_names:
            return line, header if len(header) > 1 or len(row) == 1 else []
        if row == ["0"] and len(below) > 1 and not any(other[0].isdecimal() for other in below):
            raise AuricleError(
                f"{path}, line {line}: 0 is either a score or the header that pandas writes. "
                "Write 0.0 for the one, and `score` for the other."
            )
        if is_as_wide or _is_number(row[0]) or len(below) == 1:
            return line, []
        if _is_number(row[-1]) and not row[-1].isdecimal():
            raise AuricleError(
                f"{path}, line {line}: '{separator.join(row)}' is either a title or a score with "
                "other fields than the lines below. Start a title with #, or correct the line."
            )
    raise AuricleError(f"{path} holds no scores. Check that it is the right file.")


def _names_scores(names: list[str]) -> bool:
    return any(map(_SCORE_COLUMN.fullmatch, names))


def _is_meant_as_data(row: list[str], below: list[list[str]]) -> bool:
    """Also a line whose score is mistyped or missing, which must not pass for a header."""
    if any(map(_is_number, row)) or _MISTYPED.fullmatch(row[-1]):
        return True
    return len(row) > 1 and shape_of(row[0]) in (
        shape_of(other[0]) for other in below if other != row
    )


def _is_lone_failure(row: list[str]) -> bool:
    return list(map(str.lower, row)) == ["nan"]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(_NUMBER, cell))


def _require_ids(columns: pd.DataFrame, scores: NDArray[np.float64], path: Path) -> None:
    """What stands before the scores must not be more of them, as in a matrix."""
    values = columns.map(
        lambda cell: float(cell.replace(",", ".").replace("−", "-")) if _is_number(cell) else None
    )
    numbers = values.dropna(axis=1, how="all").to_numpy(float)
    has_fractions, scores_are_whole = (numbers % 1 > 0).any(), not (scores % 1 > 0).any()
    if has_fractions or (scores_are_whole and 0 < numbers.shape[1] == columns.shape[1]):
        raise AuricleError(
            f"{path} has {columns.shape[1] + 1} numbers on a line. Either all are scores, or only "
            "the last is. For the one, write a score on each line, as numpy.savetxt(file, "
            "scores.ravel()) does. For the other, add a header that calls the last column `score`."
        )


def _numbers(written: pd.Series, path: Path) -> NDArray[np.float64]:
    if written.empty:
        raise AuricleError(f"{path} holds no scores. Check that it is the right file.")
    texts = written
    try:
        numbers = np.asarray(pa.array(texts).cast(pa.float64()))
    except pa.ArrowInvalid:
        texts = texts.str.replace("−", "-")
        if not texts.str.contains(".", regex=False).any():  # so a comma is no thousands' mark
            texts = texts.str.replace(",", ".")
        is_valid = texts.str.fullmatch(_NUMBER) & ~texts.str.contains(",", regex=False)
        numbers = np.asarray(pa.array(texts.where(is_valid, "inf")).cast(pa.float64()))
    if line := first_where(pd.Series(np.isinf(numbers), written.index)):
        raise AuricleError(
            f"{path}, line {line}: the score '{written[line][:40]}' is not a finite number. Write "
            "one such as 0.5, or nan for a failure to acquire."
        )
    return numbers
