import os

import pytest

from auricle.permissions import readers_of


@pytest.mark.parametrize(
    ("folder", "file", "readers"),
    [
        (0o755, 0o644, 0o777),
        (0o750, 0o644, 0o770),
        (0o755, 0o640, 0o770),
        (0o700, 0o644, 0o700),
        (0o711, 0o600, 0o700),
    ],
)
@pytest.mark.parametrize("through", ["data/ear", "link"])
def test_a_file_is_as_closed_as_its_folders(tmp_path, folder, file, readers, through):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/ear").touch()
    (tmp_path / "data/ear").chmod(file)
    (tmp_path / "data").chmod(folder)
    (tmp_path / "link").symlink_to("data/ear")
    (tmp_path / "copy").touch()
    assert readers_of([tmp_path / through], tmp_path / "copy") == readers


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file to any group")
def test_one_groups_data_is_closed_to_another_group(tmp_path):
    for name in ("ear", "copy"):
        (tmp_path / name).touch(0o640)
    os.chown(tmp_path / "ear", -1, 4321)
    assert readers_of([tmp_path / "ear"], tmp_path / "copy") == 0o700
