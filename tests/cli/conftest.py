import pytest
from PIL import Image


@pytest.fixture
def images(tmp_path, noise):
    """Write different images under these names, and give their folder."""

    def write(*names, size=(12, 8)):
        folder = tmp_path / "ears #1: {Zoë's}"
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(noise(*size)).save(folder / name, "BMP")
        return folder

    return write
