import csv
import io

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from auricle.data.spreadsheets import read_spreadsheet, write_csv
from auricle.data.tables import read_text
from auricle.errors import AuricleError

VALUES = st.sampled_from(["007", "7", "NA", "1e3", "Zoë", "a,b", "a;b", 'say "x"', "null"])


@given(
    rows=st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    above=st.sampled_from([[], [["My ears"], []]]),
)
def test_any_saving_reads_back(tmp_path_factory, rows, delimiter, encoding, line_end, above):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end)
    writer.writerows([*above, [" Path", "SUBJECT "], *rows, ["", ""]])
    (file := tmp_path_factory.mktemp("sheet") / "a.csv").write_bytes(
        text.getvalue().encode(encoding)
    )
    assert list(read_spreadsheet(file, ["path", "subject"]).itertuples(index=False)) == rows


@given(st.text("a1,#«€éÉễ王Ж😀\x1b\u00a0\u0308\t\r\n", max_size=20))
@example("path,subject\n€/0.jpg,€\n")
@example("# coding: cp1252\nĐặng")
def test_unicode_is_read_whatever_it_says(tmp_path_factory, text):
    file = tmp_path_factory.mktemp("sheet") / "a.csv"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        file.write_bytes(text.encode(encoding))
        assert read_text(file) == text


@pytest.mark.parametrize("text", ["Søren", "Hélène", "«Ears»\nsubject\nÉÈÀ", "€"])
def test_short_western_files_are_read(tmp_path, text):
    (file := tmp_path / "a.csv").write_bytes(text.encode("cp1252"))
    assert read_text(file) == text


@pytest.mark.parametrize("content", ["山田、花子".encode("shift_jis"), "ear".encode("utf-16")[:-1]])
def test_other_bytes_are_not_guessed_at(tmp_path, content):
    (file := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(AuricleError, match="Save it as UTF-8"):
        read_text(file)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,person\na,1", "no header with the columns path and subject"),
        ("path,subject\na,1\nb,", "line 3: 'subject' is empty"),
        ("path,subject\na,b.jpg,1", "line 2: there are more values"),
        ("path,subject,Subject\na,1,2", "two columns called 'subject'"),
        ('path,subject\na,"1\nb,2', "line 3"),
        ("PK\x03\x04", "is a workbook"),
        ("p\0a\0t\0h\0", "not plain text"),
    ],
)
def test_what_is_ambiguous_names_its_line(tmp_path, text, message):
    (file := tmp_path / "a.csv").write_text(text)
    with pytest.raises(AuricleError, match=message):
        read_spreadsheet(file, ["path", "subject"])


@given(st.binary(max_size=30) | st.text('ab ,;\t"\r\n', max_size=30).map(str.encode))
def test_any_bytes_give_whole_rows_or_a_message(tmp_path_factory, body):
    (file := tmp_path_factory.mktemp("sheet") / "a.csv").write_bytes(b"path,subject\n" + body)
    try:
        table = read_spreadsheet(file, ["path", "subject"])
    except AuricleError as error:
        assert str(file) in str(error)
    else:
        assert all(isinstance(cell, str) and cell for cell in table.to_numpy().flat)


def test_subjects_that_look_alike_are_alike(tmp_path):
    (file := tmp_path / "a.csv").write_text("subject\nZoë Lee\nZoe\u0308\u00a0Lee\n", "utf-8")
    assert read_spreadsheet(file, ["subject"])["subject"].tolist() == ["Zoë Lee"] * 2


def test_written_text_is_no_formula(tmp_path):
    write_csv(pd.DataFrame({"a": ["=1+1", "-x", "-0.5", "+1.20%", -2]}), file := tmp_path / "a.csv")
    assert file.read_text().split() == ["a", "'=1+1", "'-x", "-0.5", "+1.20%", "-2"]
