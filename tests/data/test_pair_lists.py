"""Each form of list gives the same pairs, or names what is unclear."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auricle.data.pair_lists import read_pairs
from auricle.data.protocols import ImageFinder
from auricle.errors import AuricleError

PAIRS = [[2, 3, True], [1, 4, False], [4, 5, True], [0, 5, False]]
IDS = {
    "paths": [f"ears/s{n // 2}/{n}.jpg" for n in range(6)],
    "names": [f"img{n}.jpg" for n in range(6)],
    "numbers": [str(100 + n) for n in range(6)],
    "rows": list(map(str, range(6))),
    "codes": [f"p{n}" for n in range(6)],
}


@pytest.fixture
def read(tmp_path):
    def run(text, ids=IDS["paths"], encoding="utf-8"):
        (tmp_path / "pairs.txt").write_bytes(text.encode(encoding))
        pairs = read_pairs(tmp_path / "pairs.txt", ImageFinder(ids))
        return pairs.drop(columns=["first_name", "second_name"])

    return run


def lines(ids, form="{},{},{}", answers=("0", "1")):
    return "".join(form.format(ids[a], ids[b], answers[same]) + "\n" for a, b, same in PAIRS)


@pytest.mark.parametrize("ids", IDS.values(), ids=IDS)
@pytest.mark.parametrize("separator", [",", ";", "\t", "  ", ", "])
@pytest.mark.parametrize(
    "top",
    ["", "img1|img2|label\n", "My pairs\n\nfile_x|file_y|Decision\n", "# a b same\n", "Pairs\n"],
)
def test_no_pair_is_lost_and_no_header_is_one(read, ids, separator, top):
    text = (top + lines(ids, "{}|{}|{}")).replace("|", separator)
    assert read(text, ids).to_numpy().tolist() == PAIRS


@pytest.mark.parametrize("ids", IDS.values(), ids=IDS)
@pytest.mark.parametrize("top", ["", "img1,img2\n", "first,second\n"])
def test_two_columns_need_no_header(read, ids, top):
    assert read(top + lines(ids, "{},{}"), ids).to_numpy().tolist() == [p[:2] for p in PAIRS]


@pytest.mark.parametrize("ids", IDS.values(), ids=IDS)
@pytest.mark.parametrize("columns", [None, ["a", "b", "c"], ["img1", "img2", "is_same"]])
@pytest.mark.parametrize("index", [True, False])
def test_what_pandas_writes(read, ids, columns, index):
    table = pd.DataFrame([(ids[a], ids[b], same) for a, b, same in PAIRS], columns=columns)
    assert read(table.to_csv(index=index), ids).to_numpy().tolist() == PAIRS


@pytest.mark.parametrize("ids", [IDS["numbers"], IDS["rows"]])
def test_what_numpy_writes(read, ids, tmp_path):
    np.savetxt(tmp_path / "saved", [(int(ids[a]), int(ids[b]), same) for a, b, same in PAIRS])
    assert read((tmp_path / "saved").read_text(), ids).to_numpy().tolist() == PAIRS


@pytest.mark.parametrize("answers", [("No", "Yes"), ("-1", "1"), ("FALSE", "TRUE"), ("0.0", "1.0")])
def test_answers_as_people_save_them(read, answers):
    text = lines(IDS["paths"], '"{}";"{}";{};;\r', answers).replace("/", "\\") + ";;\r\n"
    assert read(text, encoding="utf-16").to_numpy().tolist() == PAIRS


def test_columns_go_by_their_names(read):
    pairs = read("Fold,Is Same,Notes,second,first\n" + lines(IDS["paths"], "7,{2},,{1},{0}"))
    assert pairs[["first", "second", "genuine"]].to_numpy().tolist() == PAIRS
    assert set(pairs["fold"]) == {"7"}


LFW = [f"lfw/{name}/{name}_{n:04}.jpg" for name in ("Ann_Lee", "Bo") for n in (1, 2)]


def test_lfws_form(read):
    text = "Ann_Lee\t1\t2\nAnn_Lee\t1\tBo\t2\nBo\t1\t2\nBo\t1\tAnn_Lee\t2\n"
    expected = [[0, 1, True, 0], [0, 3, False, 0], [2, 3, True, 1], [2, 1, False, 1]]
    assert read("2\t1\n" + text, LFW).to_numpy().tolist() == expected
    for top in ("2\n", ""):
        found = read(top + text.replace("\t", " "), LFW)
        assert found.to_numpy().tolist() == [pair[:3] for pair in expected]
    with pytest.raises(AuricleError, match="promise 6 pairs, but 4 follow"):
        read("3\t1\n" + text, LFW)
    with pytest.raises(AuricleError, match="line 5: the set has no image Bo_0009"):
        read(text + "Bo\t1\t9\n", LFW)


@pytest.mark.parametrize(
    ("ids", "text", "message"),
    [
        ("codes", "p8,p9\n{}", "line 1: the set has no image p8"),
        ("numbers", "100,999\n{}", "line 1: the set has no image 999"),
        ("paths", "x.jpg,y.jpg\n{}", "line 1: the set has no image x.jpg"),
        ("rows", "0,1\n{}", "either a pair or the header that pandas writes"),
        ("rows", "{}1.5,2\n", "line 5: the set has no image 1.5"),
        ("codes", "{}p1\n", "line 5: each line needs the same fields"),
        ("codes", "{}p1,p2,1\n", "line 5: each line needs the same fields"),
        ("codes", "a,b,split,label\np1,p2,0,1\n", "'split' could hold folds"),
        ("codes", "a,b,label,genuine\np1,p2,0,1\n", "both 'label' and 'genuine'"),
        ("codes", "a,b,c\np1,p2,p3\n", "Call those two `first` and `second`"),
        ("codes", "p1,p2,1,3,x\n", "it has 5 fields"),
        ("codes", "first,second\n", "lists no pair"),
        ("codes", "first,second\nann,bob\n{}", "line 2: the set has no image ann"),
        ("codes", "", "lists no pair"),
    ],
)
def test_what_is_unclear_is_named(read, ids, text, message):
    with pytest.raises(AuricleError, match=message):
        read(text.format(lines(IDS[ids], "{},{}")), IDS[ids])


@given(
    st.lists(st.sampled_from([*'01,;\t \n\n"#', "p1", "p2", "label", "notes", "Bo"]), max_size=14)
)
def test_any_text_gives_pairs_or_a_message(tmp_path_factory, parts):
    (path := tmp_path_factory.mktemp("any") / "pairs").write_text("".join(parts))
    try:
        assert len(read_pairs(path, ImageFinder(["p1", "p2", "0", "1"])))
    except AuricleError as error:
        assert str(path) in str(error)
