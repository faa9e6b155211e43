"""Each form of file gives all its scores, or names what is unclear."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auricle.data import tables
from auricle.data.score_files import read_comparisons, read_score_list
from auricle.errors import AuricleError

SCORES = [0.25, -0.5, 0.125, 1.0]


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "scores").write_text(text, "utf-8")
        return tmp_path / "scores"

    return write


def saved(array, **options):
    np.savetxt(text := io.StringIO(), array, **options)
    return text.getvalue()


def lines(form):
    return "".join(form.format(score, n) + "\n" for n, score in enumerate(SCORES))


@pytest.mark.parametrize(
    "text",
    [
        saved(SCORES),
        saved(SCORES, header="my scores"),
        saved(np.c_[[7, 8, 9, 9], [1, 2, 3, 4], SCORES]),
        pd.Series(SCORES).to_csv(),
        pd.Series(SCORES, name="cos").to_csv(),
        pd.DataFrame({"Score": SCORES, "quality": [0.1] * 4}).to_csv(index=False),
        "Export of 2024\n\n" + lines("{}"),
        "Genuine scores, run 2\nscore\n" + lines("{}"),
        lines("ann,{1} b.jpg  {0}"),
        lines("a.jpg\tb.jpg\t{}"),
        "Title;;\nid;Similarity;\n" + lines("{1};{0};").replace(".", ","),
        lines('"ann","{}"'),
        "#Scores\n# ALL OF THEM\n" + lines("{}").replace("-", "−"),
    ],
)
def test_a_list_as_programs_and_people_save_it(file, text):
    assert read_score_list(file(text)).tolist() == SCORES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (saved(np.reshape(SCORES, (2, 2))), "Either all are scores, or only the last"),
        (saved([SCORES], delimiter=", "), "Either all are scores"),
        (saved([[31, 40], [12, 77]], fmt="%d"), "Either all are scores"),
        (pd.DataFrame(np.reshape(SCORES, (2, 2))).to_csv(), "Either all are scores"),
        (pd.Series(SCORES).to_csv(index=False), "0 is either a score or the header"),
        (lines("{}").replace(".", ","), "either a decimal comma or two fields"),
        (lines("ann {}").replace(".", ","), "either a decimal comma or two fields"),
        ("score,distance\n0.1,0.9\n", "either in 'score' or in 'distance'"),
        ("1 0.9\n-1 0.1\n1 0.8\n", "Give it as --scores"),
        ("0.5x\n" + lines("{}"), "line 1: the score '0.5x'"),
        ("ann high\n" + lines("ann {}"), "line 1: the score 'high'"),
        ("Version 1.2\n" + lines("{}"), "either a title or a score"),
        ("id,score\nann,\n" + lines("p{1},{0}"), "line 2: it has no score"),
        ("score\nhigh\n" + lines("{}"), "line 2: the score 'high'"),
        ("p7 failed\n" + lines("p{1} {0}"), "line 1: the score 'failed'"),
        ("n/a\n" + lines("{}"), "line 1: the score 'n/a'"),
        (lines("{}") + "#DIV/0!\n", "line 5: the score '#DIV/0!'"),
        (lines("p{1},{0}") + "Total,0.875\n", "line 5: this sums the others up"),
        (lines("{}") + "0.1 0.2\n", "line 5: it has no score, or other fields"),
        (lines("{1} {0}") + "4\n", "line 5: it has no score"),
        ("score\n", "holds no scores"),
        ("0.5 " * 20_000, "a line of 20,000 cells"),
    ],
)
def test_what_is_unclear_is_named(file, text, message):
    with pytest.raises(AuricleError, match=message):
        read_score_list(file(text))


@pytest.mark.parametrize("columns", [["label", "score"], ["score", "label"]])
def test_labels_and_scores_from_pandas(file, columns):
    table = pd.DataFrame({"label": [True, False, False, True], "score": SCORES})
    found = read_comparisons(file(table[columns].to_csv()))
    assert found.to_numpy().tolist() == table.to_numpy().tolist()


def test_a_comment_adds_no_column(file):
    assert len(read_comparisons(file("1 0.5\n# and now the impostors\n-1 0.25\n"))) == 2


def test_lines_keep_their_numbers_across_blocks(file, monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_CHARACTERS", 7)
    assert read_score_list(file("\n" + lines("{}\n") * 5)).tolist() == SCORES * 5
    with pytest.raises(AuricleError, match="line 42: the score 'x'"):
        read_score_list(file("\n" + lines("{}\n") * 5 + "x"))


@given(
    st.lists(st.sampled_from([*'01.,;\t \n\n"#a-', "0.5", "nan", "score", "label"]), max_size=14)
)
def test_any_text_gives_scores_or_a_message(tmp_path_factory, parts):
    (path := tmp_path_factory.mktemp("any") / "scores").write_text("".join(parts))
    for read in (read_score_list, read_comparisons):
        try:
            assert len(read(path))
        except AuricleError as error:
            assert str(path) in str(error)
