import hashlib
import random

import pytest

from auricle.files import sha256_of


@pytest.mark.parametrize("size", [0, 1, 2**16, 2**18 + 1])
def test_a_files_checksum_is_that_of_all_its_bytes(tmp_path, size):
    content = random.Random(size).randbytes(size)
    (tmp_path / "file").write_bytes(content)
    assert sha256_of(tmp_path / "file") == hashlib.sha256(content).hexdigest()
