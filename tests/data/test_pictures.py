import numpy as np
import pytest
from PIL import Image

from auricle.data import pictures
from auricle.data.pictures import UnreadablePicture, capped, read_picture


@pytest.mark.parametrize("form", ["PNG", "BMP", "TIFF"])
def test_the_content_decides_not_the_suffix(tmp_path, noise, form):
    Image.fromarray(pixels := noise()).save(tmp_path / "a.jpg", form)
    assert np.array_equal(read_picture(tmp_path / "a.jpg"), pixels)


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGBA", "CMYK", "I;16"])
def test_every_mode_gives_the_same_grey(tmp_path, noise, mode):
    grey = noise()[..., 0]
    wide = Image.fromarray(grey.astype(np.uint16) * 257)
    (wide if mode == "I;16" else Image.fromarray(grey).convert(mode)).save(tmp_path / "a.tif")
    assert np.array_equal(read_picture(tmp_path / "a.tif"), np.dstack([grey] * 3))


def test_a_mirrored_tag_is_applied_unless_told_not_to(tmp_path, noise):
    exif = Image.Exif()
    exif[0x0112] = 2
    Image.fromarray(pixels := noise()).save(file := tmp_path / "a.png", exif=exif)
    assert np.array_equal(read_picture(file), pixels[:, ::-1])
    assert np.array_equal(read_picture(file, apply_exif=False), pixels)


def test_an_oversized_picture_is_refused(tmp_path, noise, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 50)
    Image.fromarray(noise()).save(tmp_path / "a.png")
    with pytest.raises(UnreadablePicture, match="larger than 50"):
        read_picture(tmp_path / "a.png")


def test_capping_only_shrinks(noise):
    assert capped(noise(100, 50), 20).shape == (20, 10, 3)
    assert capped(noise(10, 5), 20).shape == (10, 5, 3)
