import hashlib
import random

import pytest

from auricle.files import replace_own_files, sha256_of


@pytest.mark.parametrize("size", [0, 1, 2**16, 2**18 + 1])
def test_a_files_checksum_is_that_of_all_its_bytes(tmp_path, size):
    content = random.Random(size).randbytes(size)
    (tmp_path / "file").write_bytes(content)
    assert sha256_of(tmp_path / "file") == hashlib.sha256(content).hexdigest()


def test_replacing_our_files_leaves_the_users(tmp_path):
    def write(*names):
        (new := tmp_path / "new").mkdir(exist_ok=True)
        for name in names:
            (new / name).write_text(name)
        replace_own_files(tmp_path / "scores", new)
        return {file.name for file in (tmp_path / "scores").glob("[!.]*")}

    assert write("a", "b") == {"a", "b"}
    (tmp_path / "scores/mine").write_text("mine")
    assert write("b", "c") == {"b", "c", "mine"}
    assert write() == {"mine"}
