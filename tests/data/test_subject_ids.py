import pytest

from auricle.config.datasets import Part
from auricle.data.subject_ids import doubts_about, read_ids, spelled_alike


@pytest.mark.parametrize(
    "form",
    [
        *("ann_{word}", "ann {Word}", "ann-{WORD}", "ann.{l}", "ann ({word} ear)", "ann{Word}"),
        *("ann{word}", "{word}_ann", "{L}-ann", "ann{L}", "{Word}Ear ann", "ann_{word}_ear"),
    ],
)
def test_a_side_is_read_wherever_people_write_it(form):
    left, right = (
        form.format(word=s, Word=s.title(), WORD=s.upper(), l=s[0], L=s[0].upper())
        for s in ("left", "right")
    )
    read = read_ids([left, right], side_in_subject=True)
    assert read == {left: ("ann", "left"), right: ("ann", "right")}


@pytest.mark.parametrize(
    ("name", "ear"),
    [
        ("012R", ("012", "right")),
        ("L012", ("012", "left")),
        ("s_L_01", ("s_01", "left")),
        ("John R Smith_left", ("John R Smith", "left")),
        *((name, (name, None)) for name in ("Albright", "Karl", "CARL", "Lefty", "L", "Rémy")),
    ],
)
def test_names_that_only_hold_such_letters_stay_whole(name, ear):
    assert read_ids([name], side_in_subject=True) == {name: ear}


@pytest.mark.parametrize(
    "pair",
    [
        *(("Bob", "bob"), ("007", "7"), ("7", "7.0"), ("s01", "s1"), ("Ann Lee", "ann_lee")),
        *(("Jose", "José"), ("7", "\uff17"), ("bob", "bob\u200b"), ("P-07", "p7")),
    ],
)
def test_spellings_of_one_id_are_found(pair):
    assert spelled_alike([*pair, "other"]) == [list(pair)]
    assert {ear.person for ear in read_ids(pair, merge_spellings=True).values()} == {pair[0]}


def test_different_ids_raise_no_doubt():
    ids = ["1_12", "11_2", "112", "7", "70", "7.5", "0", "Bob", "Rob", "~", "+", "ann_L", "bo_R"]
    assert doubts_about(ids) == []


@pytest.mark.parametrize("name", ["unknown", "#N/A", "?", "-1", "1.23457E+11", "nan"])
def test_an_id_that_stands_for_nobody_is_doubted(name):
    (doubt,) = doubts_about([name, "1"])
    assert f"'{name}' may stand for a missing or rounded id" in doubt


def test_thousands_of_doubts_make_one_short_warning():
    (doubt,) = doubts_about(form.format(n) for n in range(3000) for form in ("{}", "{:05}"))
    assert "2,995 more" in doubt and len(doubt) < 300


def test_a_part_finds_a_subject_without_going_through_its_list():
    class Counted(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            compared.append(other)
            return str.__eq__(self, other)

    compared, part = [], Part(subjects=[f"p{n}" for n in range(500)])
    assert part.holds(Counted("p499")) and not part.holds(Counted("p500"))
    assert len(compared) < 5
    assert part == Part(subjects=part.subjects) and list(part.changed()) == ["subjects"]
