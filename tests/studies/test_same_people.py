"""People who are in two datasets, and test images whose subjects an inpainter has learned."""

import pandas as pd
import pytest

from auricle.errors import AuricleError
from auricle.studies.audit import AuditedSet, require_unlabelled
from auricle.studies.same_people import compare_people


@pytest.fixture
def listed(tmp_path):
    """A dataset from `path=subject` words."""

    def make(name, words, people=None, root="", ruled_out=()):
        manifest = pd.DataFrame([w.split("=") for w in words.split()], columns=["path", "subject"])
        return AuditedSet(name, name, manifest, people, tmp_path / root, ruled_out)

    return make


@pytest.mark.parametrize(
    ("tested", "seen", "named"),
    [
        ("ann/2=ann cy/2=cy", "ann/0=ann bob/0=bob", "ann"),
        ("007/2=007 008/2=008", "007/0=7 009/0=9", "007"),
        ("ann_2=Ann_Lee cy_2=cy", "ann_0=ann-lee bob_0=bob", "Ann_Lee"),
        ("ann/2=0 cy/2=1", "ann/0=ann bob/0=bob", "0"),
        ("a=x b=y", "sub/../a=p c=q", "x"),
    ],
)
def test_the_same_people_in_the_same_folders_are_refused(listed, tested, seen, named):
    with pytest.raises(AuricleError, match=f"same folders: {named}\\. "):
        compare_people(listed("b", tested), [listed("a", seen)])
    assert not compare_people(listed("b", tested, "one"), [listed("a", seen, "another")])


def test_links_lead_to_the_folders_that_count(listed, tmp_path):
    for part, name in (("train", "0.png"), ("test", "1.png")):
        (tmp_path / part / "1").mkdir(parents=True)
        (tmp_path / part / "1" / name).symlink_to(f"../../all/1/{name}")
    with pytest.raises(AuricleError, match="same folders: 1"):
        compare_people(
            listed("b", "1/1.png=1", root="test"), [listed("a", "1/0.png=1", root="train")]
        )


@pytest.mark.parametrize(
    ("tested", "seen", "named"),
    [
        ("x/0=3_L x/1=4_L", "y/0=3_R y/1=5_R", "3_L"),
        ("x/1/0=1 x/2/0=2", "y/1/0=01 y/3/0=03", "1"),
        ("c=0 d=1", "a=0 b=1", "0, 1"),
    ],
)
def test_equal_numbers_alone_warn_until_the_user_says_whose_they_are(listed, tested, seen, named):
    (warning,) = compare_people(listed("b", tested), [listed("a", seen)])
    assert f"also has the subjects {named}. " in warning
    assert not compare_people(listed("b", tested, "one"), [listed("a", seen, "another")])
    with pytest.raises(AuricleError, match=f"same people: {named}\\. "):
        compare_people(listed("b", tested, "lab"), [listed("a", seen, "lab")])


@pytest.mark.parametrize(
    ("tested", "seen"),
    [("monday/2=ann friday/2=cy", "monday/0=bob friday/0=di"), ("c=1_2 d=李", "a=12 b=王")],
)
def test_different_people_may_share_a_folder(listed, tested, seen):
    assert compare_people(listed("b", tested), [listed("a", seen)]) == []


def test_a_copy_of_awe_is_among_uercs_first_hundred(listed):
    with pytest.raises(AuricleError, match="same people: 7"):
        compare_people(listed("mine", "x/a=7", "awe"), [listed("uerc", "y/b=0007", "uerc")])


def test_an_identity_network_may_learn_a_splits_training_images_but_not_its_test_images(tmp_path):
    images = pd.DataFrame({"id": ["a/0", "a/1"], "subject": "a", "digest": ["first", "second"]})
    images.assign(role=["train", "test"]).to_parquet(tmp_path / "split.parquet")
    split, tested = tmp_path, AuditedSet("all", "all", images)
    require_unlabelled(tested, split, [AuditedSet("early", "early", images[:1])])
    with pytest.raises(AuricleError, match="holds 1 test images of all, such as a/1"):
        require_unlabelled(tested, split, [AuditedSet("late", "late", images[1:])])


ALIKE = [("Ann-Lee", "ann_lee"), ("Zoë", "zoe"), ("ann_left", "ann_right"), ("s01", "S1")]


@pytest.mark.parametrize(("ours", "theirs"), [("ann", "ann"), *ALIKE])
def test_a_name_in_two_datasets_stops_the_run_until_people_settles_it(listed, ours, theirs):
    tested, seen = f"x/0={ours} x/1=cy", f"y/0={theirs} y/1=bob"
    for people in (None, "lab"):
        with pytest.raises(AuricleError, match=f"subjects {ours}\\. .*`people`"):
            compare_people(listed("b", tested, people), [listed("a", seen)])
    assert not compare_people(listed("b", tested, "one"), [listed("a", seen, "another")])


@pytest.mark.parametrize(("ours", "theirs"), [("007", "7"), *ALIKE])
def test_two_ids_of_one_person_may_not_cross_a_split_until_a_rule_settles_it(listed, ours, theirs):
    rule = "side_in_subject" if "left" in ours else "merge_spellings"
    tested, seen = f"x/0={ours} x/1=cy", f"y/0={theirs} y/1=bob"
    with pytest.raises(AuricleError, match=f"'{ours}' may be .* '{theirs}'.*`{rule}: false`"):
        compare_people(listed("d:test", tested), [listed("d:train", seen)])
    assert not compare_people(listed("d:test", tested, ruled_out=[rule]), [listed("d:train", seen)])
    on_one_side = listed("d:test", f"x/0={ours} y/0={theirs}")
    assert not compare_people(on_one_side, [listed("d:train", "z/0=bob")])
