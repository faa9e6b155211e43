from pathlib import Path

import pytest

from auricle.errors import AuricleError
from auricle.plan.jobs import Watched
from auricle.store.watching import changes_to, checksum, record_files

FILES = {
    "mine/net.py": "import torch\nfrom . import layers\ndef f():\n    from helpers import x",
    "mine/layers.py": "from .deep.blocks import *",
    "mine/deep/blocks.py": "",
    "helpers.py": "import mine.net",
    "unrelated.py": "",
    "labels/a.txt": "",
    "labels/a.jpg": "",
}


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("name", [*FILES, "labels/new.txt", "labels/NEW.TXT"])
def test_an_edit_counts_if_the_file_is_named_or_imported(out, name):
    watched = Watched(required=[Path("labels")], suffix=".txt", module="mine.net")
    record_files(watched, out)
    before = checksum(out)
    Path(name).write_text(FILES.get(name, "") + "\n")
    counts = name not in ("unrelated.py", "labels/a.jpg")
    assert bool(changes_to(watched, out)) == counts
    record_files(watched, out)
    assert (checksum(out) != before) == counts


def test_a_moved_folder_is_no_change_and_a_missing_one_is_an_error(out):
    record_files(watched := Watched(required=[Path("labels")]), out)
    Path("labels").rename("moved")
    assert not bool(changes_to(Watched(required=[Path("moved").absolute()]), out))
    with pytest.raises(AuricleError, match="Put it back"):
        bool(changes_to(watched, out))
