"""Reading PyEER's and bob's files of scores. A score that is NaN is a failure to acquire."""

import csv
import io
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.data.spelling import plain
from auricle.data.spreadsheets import find_header, has_columns, read_text
from auricle.errors import AuricleError

BOB_COLUMNS = {"bio_ref_subject_id": "claimed", "probe_subject_id": "real", "score": "score"}
_PROBE_COLUMNS = ("probe_key", "probe_template_id", "probe_reference_id")
_BY_WIDTH = {
    2: ["label", "score"],
    4: ["claimed", "real", "probe", "score"],
    5: ["claimed", "model", "real", "probe", "score"],
}
_HEADING = re.compile(r"\A\s*[^\n]*\b(scores?|similarity|distance)\"?[ \t]*$", re.I | re.M)


def read_score_list(path: Path) -> NDArray[np.float64]:
    """The last field of each line, as in PyEER's files."""
    text = _without_remarks(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # of a file without scores
            scores = np.loadtxt(io.StringIO(text), usecols=-1, comments=None, ndmin=1)
        if len(scores) and not np.isinf(scores).any():
            return scores
    except ValueError:
        pass  # the slow way below names the line
    last = pd.Series([line.split()[-1:] for line in text.split("\n")]).explode().dropna()
    return _numbers(last.set_axis(last.index + 1).astype(str), path)


def read_comparisons(path: Path) -> pd.DataFrame:
    """One of bob's files, with the columns `genuine` and `score`.

    If it names its probes, it also has `claimed`, `real` and `probe`.
    """
    table = _bobs_csv(path) if has_columns(path, list(BOB_COLUMNS)) else _bobs_columns(path)
    table = table[(table != "").any(axis=1)]
    for column in table.columns.drop("score"):
        for line in table.index[table[column] == ""][:1]:
            raise AuricleError(f"{path}, line {line}: a field is empty. Fill it in.")
    scores = _numbers(table["score"], path)
    if "label" not in table:
        for column in ("claimed", "real"):
            table[column] = table[column].map(
                {name: plain(name) for name in table[column].unique()}
            )
        return table.assign(genuine=table["claimed"] == table["real"], score=scores)
    labels = pd.to_numeric(table["label"], errors="coerce")
    for line in labels.index[~labels.isin([1, -1, 0])][:1]:
        raise AuricleError(
            f"{path}, line {line}: '{table['label'][line]}' is no label. Write 1 for a genuine "
            "pair and -1 for an impostor pair."
        )
    return pd.DataFrame({"genuine": labels == 1, "score": scores})


def _bobs_csv(path: Path) -> pd.DataFrame:
    text = read_text(path)
    start, delimiter, header = find_header(path, io.StringIO(text, None), list(BOB_COLUMNS))
    table = _parsed(path, text, header, start + 1, sep=delimiter, skipinitialspace=True)
    probe = {name: "probe" for name in _PROBE_COLUMNS if name in table}
    names = BOB_COLUMNS | dict(list(probe.items())[:1])
    return table[list(names)].rename(columns=names).apply(lambda column: column.str.strip())


def _bobs_columns(path: Path) -> pd.DataFrame:
    text = _without_remarks(path)
    if not (first := re.search(r"\S.*", text)):
        raise AuricleError(f"{path} holds no scores. Check that it is the right file.")
    if (width := len(first[0].split())) not in _BY_WIDTH:
        raise AuricleError(
            f"{path}, line {text.count(chr(10), 0, first.start()) + 1}: bob's files have 2, 4 or 5 "
            f"fields between spaces, or are CSV with the columns {', '.join(BOB_COLUMNS)}. Give "
            "PyEER's two files as --genuine and --impostor."
        )
    return _parsed(path, text, _BY_WIDTH[width], 0, sep=r"\s+", quoting=csv.QUOTE_NONE)


def _parsed(path: Path, text: str, names: list[str], skipped: int, **form: Any) -> pd.DataFrame:
    """As text, indexed by line number."""
    options: dict[str, Any] = {"dtype": str, "na_filter": False, "skip_blank_lines": False}
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            table = pd.read_csv(
                io.StringIO(text, None),
                names=range(len(names)),
                index_col=False,
                skiprows=skipped,
                **options,
                **form,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise AuricleError(
            f"{path}: {str(error).strip()}. Give each line as many fields."
        ) from None
    return table.set_axis(names, axis=1).set_axis(table.index + skipped + 1).fillna("")


def _without_remarks(path: Path) -> str:
    """With a heading and comments as empty lines, so that lines keep their numbers."""
    text = read_text(path)
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    text = re.sub(r"(?m)^[ \t]*#.*", "", text) if "#" in text else text
    heading = _HEADING.match(text[:1000])
    return "\n" * heading[0].count("\n") + text[heading.end() :] if heading else text


def _numbers(written: pd.Series, path: Path) -> NDArray[np.float64]:
    if written.empty:
        raise AuricleError(f"{path} holds no scores. Check that it is the right file.")
    is_number = np.isfinite(pd.to_numeric(written, errors="coerce"))
    for line in written.index[~is_number & (written.str.lower().str.lstrip("+-") != "nan")][:1]:
        raise AuricleError(
            f"{path}, line {line}: the score '{written[line][:40]}' is not a finite number. Write "
            "one such as 0.5, or nan for a failure to acquire."
        )
    return np.array(written.to_numpy(object), np.float64)
