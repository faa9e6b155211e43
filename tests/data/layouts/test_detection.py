import pytest

from auricle.data.layouts.detection import detect_layout
from auricle.data.layouts.readers import read_layout
from auricle.errors import AuricleError


@pytest.fixture
def tree(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            is_other = "notes" in name or "annotations" in name
            (tmp_path / name).write_text("subject\n" if is_other else "Path;Subject\n")
        return tmp_path

    return make


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        (["s/000_up_ear.jpg", "s/001_UP_ear.JPG", "cover.jpg"], "ami"),
        (["a/000_up_ear.jpg", "b/001_up_ear.jpg", "b/renamed.jpg"], "folders"),
        (["Images/001.A B/001 (1).jpg", "Images/002.C/002 (1).jpg"], "earvn"),
        (["001.Ann/1.jpg", "002.Bob/1.jpg"], "folders"),
        (["001/01.png", "001/annotations.json"], "awe"),
        (["public/0001/01.png", "public/0002/01.png", "public_annotations.csv"], "uerc"),
        (["0001/01.png", "0002/01.png", "notes.csv"], "folders"),
        (["ann/left_1.jpg", "ann/right_1.jpg"], "folders"),
        (["a/1.jpg", "b/1.jpg", "Manifest.CSV", "old.csv"], "manifest"),
        (["top/a/1.jpg", "top/b/1.jpg", "top/labels.tsv", "notes.txt"], "manifest"),
    ],
)
def test_the_layout_is_recognised(tree, names, layout):
    assert detect_layout(tree(*names)).layout == layout


def test_real_ami_is_recognised(ami):
    assert detect_layout(ami).layout == "ami"


@pytest.mark.parametrize(
    "expected",
    [
        {"ann_01.jpg": ("ann", None), "Bo Li (2).png": ("Bo Li", None), "al-3.jpg": ("al", None)},
        {"top/007_L_1.jpg": ("007", "left"), "top/7_right2.jpg": ("7", "right")},
        {"subject_01_1.jpg": ("subject_01", None), "subject_02_1.jpg": ("subject_02", None)},
        {"Left/s1_1.jpg": ("s1", "left"), "right/s2_1.jpg": ("s2", "right")},
    ],
)
def test_subjects_are_found_in_names(tree, expected):
    dataset = detect_layout(root := tree(*expected))
    found = read_layout(dataset.layout, root, dataset.pattern).images
    assert {row["path"]: (row["subject"], row.get("side")) for row in found} == expected


@pytest.mark.parametrize(
    ("names", "given", "message"),
    [
        (["IMG_0001.jpg", "DSC_0002.jpg"], {}, "says who is in which image"),
        (["20240101_120000.jpg", "20240102_120000.jpg"], {}, "says who is in which image"),
        (["notes.txt"], {}, "holds no images"),
        (["a/1.jpg", "one.csv", "two.csv"], {}, "could both be the manifest"),
        (["a/1.jpg"], {"layout": "flat"}, "'folders'"),
        (["a/1.jpg"], {"pattern": r"\d+"}, "needs a group"),
    ],
)
def test_what_is_unclear_is_not_guessed(tree, names, given, message):
    with pytest.raises(AuricleError, match=message):
        detect_layout(tree(*names), **given)


BATCHES = [f"{folder}/IMG_{n}.png" for n, folder in enumerate(["north"] * 3 + ["south"] * 3)]


@pytest.mark.parametrize(
    ("names", "table", "message"),
    [
        (BATCHES, ("people.csv", "aabbcc"), "by its column 'Person'.*'file' path"),
        ([*BATCHES, "Manifest.xlsx"], None, r"Manifest\.xlsx may say who is who"),
        (["day1/IMG_1.png", "Day 2/IMG_2.png"], None, "look like days or batches"),
        ([f"{f}/{s}_1.png" for f in "xy" for s in ("ann", "bo")], None, "named after 'ann'"),
    ],
)
def test_folders_are_not_taken_for_people_against_other_signs(tree, names, table, message):
    root = tree(*names)
    if table:
        rows = map("{};{}\n".format, names, table[1])
        (root / table[0]).write_text("file;Person\n" + "".join(rows))
    with pytest.raises(AuricleError, match=f"{message}.*--layout folders"):
        detect_layout(root)
    assert detect_layout(root, "folders").layout == "folders"


def test_views_and_tables_that_agree_are_no_such_signs(tree):
    root = tree(*BATCHES, "north/front_1.png", "north/back_1.png", "budget.xlsx")
    (root / "ages.csv").write_text(
        "file,subject\n" + "".join(map("{},{}\n".format, BATCHES, "111222"))
    )
    assert detect_layout(root).layout == "folders"
