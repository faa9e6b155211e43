import pytest

from auricle.errors import AuricleError
from auricle.written import LIST, REPLACED, OutputFolder, new_folder


def replace_scores(root, **texts):
    with OutputFolder(root).replacing("scores") as made:
        for name, text in texts.items():
            (made / name).write_text(text)
    return {file.name: file.read_text() for file in (root / "scores").glob("*")}


def test_replacing_our_files_leaves_the_users(tmp_path):
    assert replace_scores(tmp_path, a="1", b="2") == {"a": "1", "b": "2"}
    (tmp_path / "scores/mine").write_text("mine")
    (tmp_path / "scores/a").write_text("edited")
    assert replace_scores(tmp_path, b="3", c="4") == {
        "a": "edited",
        "b": "3",
        "c": "4",
        "mine": "mine",
    }
    assert replace_scores(tmp_path) == {"a": "edited", "mine": "mine"}


@pytest.mark.parametrize(("name", "why"), [("a", "has been edited"), ("mine", "is not auricle's")])
def test_a_file_in_the_way_stops_the_whole_replacement(tmp_path, name, why):
    replace_scores(tmp_path, a="1", b="2")
    (tmp_path / "scores" / name).write_text("the user's")
    with pytest.raises(AuricleError, match=why):
        replace_scores(tmp_path, **{"b": "new", name: "new"})
    assert (tmp_path / "scores" / name).read_text() == "the user's"
    assert (tmp_path / "scores/b").read_text() == "2"


def test_a_file_that_appears_during_the_work_stays(tmp_path):
    with pytest.raises(AuricleError), OutputFolder(tmp_path).writing("a") as path:
        path.write_text("ours")
        (tmp_path / "a").write_text("theirs")
    with pytest.raises(AuricleError), new_folder(tmp_path / "model") as path:
        path.mkdir()
        (tmp_path / "model").mkdir()
        (tmp_path / "model/b").write_text("theirs")
    assert (tmp_path / "a").read_text() == (tmp_path / "model/b").read_text() == "theirs"


def test_an_earlier_releases_files_are_set_aside_if_they_differ(tmp_path):
    (tmp_path / "scores").mkdir()
    for name in ("same", "other", "gone"):
        (tmp_path / "scores" / name).write_text(name)
    OutputFolder(tmp_path).take_over(["scores/same", "scores/other", "scores/gone"])
    assert replace_scores(tmp_path, same="same", other="new") == {"same": "same", "other": "new"}
    aside = {file.read_text() for file in (tmp_path / REPLACED).rglob("*") if file.is_file()}
    assert aside == {"other", "gone"}


def test_a_list_that_a_kill_cut_short_still_serves(tmp_path):
    replace_scores(tmp_path, a="1")
    with (tmp_path / LIST).open("a") as file:
        file.write('\n["scores/a", ["12')
    assert replace_scores(tmp_path, a="2") == {"a": "2"}
