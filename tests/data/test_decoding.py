import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from auricle.data import decoding
from auricle.data.decoding import MissingDecoder, UnreadableImage, capped, read_image

LOSSLESS_MODES = {
    "PNG": ["RGB", "RGBA", "L", "LA", "P", "I;16"],
    "TIFF": ["RGB", "RGBA", "L", "P", "CMYK", "I;16", "I;16B", "F"],
    "BMP": ["RGB", "L", "P"],
    "WEBP": ["RGB", "RGBA"],
}
# How a camera stores an upright image under each value of EXIF's orientation.
STORED = {
    1: lambda p: p,
    2: lambda p: p[:, ::-1],
    3: lambda p: p[::-1, ::-1],
    4: lambda p: p[::-1],
    5: lambda p: p.swapaxes(0, 1),
    6: lambda p: np.rot90(p),
    7: lambda p: p[::-1, ::-1].swapaxes(0, 1),
    8: lambda p: np.rot90(p, -1),
}
# Four flat colours, which survive lossy coding.
BLOCKS = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [220, 220, 60]]], np.uint8)
QUARTERS = BLOCKS.repeat(48, axis=0).repeat(32, axis=1)


def tagged(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def encoded(pixels, form, **options):
    Image.fromarray(np.ascontiguousarray(pixels)).save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()


def in_mode(pixels, mode):
    """The image in a mode, and the colours that are left of it."""
    grey = pixels[..., 0]
    if mode in ("RGB", "RGBA", "CMYK"):
        return Image.fromarray(pixels).convert(mode), pixels
    if mode == "P":
        palette = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)
        (image := Image.fromarray(grey).convert("P")).putpalette(palette.tobytes())
        return image, palette[grey]
    if mode.startswith("I;16"):
        levels = (grey.astype(np.uint16) * 257).astype(">u2" if mode.endswith("B") else "<u2")
        image = Image.frombytes(mode, grey.shape[::-1], levels.tobytes())
    elif mode == "F":
        image = Image.fromarray(grey.astype(np.float32) / 255)
    else:
        image = Image.fromarray(grey).convert(mode)
    return image, np.dstack([grey] * 3)


@settings(max_examples=200)
@given(
    kind=st.sampled_from([(f, mode) for f, modes in LOSSLESS_MODES.items() for mode in modes]),
    shape=st.tuples(st.integers(1, 9), st.integers(1, 9)),
    orientation=st.integers(1, 8),
    name=st.sampled_from(["a.JPG", "a.png", "a", "耳 1.dat", "a.heic"]),
)
def test_any_lossless_saving_reads_back(tmp_path_factory, kind, shape, orientation, name):
    form, mode = kind
    orientation = 1 if form == "BMP" else orientation  # it has no tags
    upright = np.random.default_rng(shape).integers(0, 256, (*shape, 3), np.uint8)
    image, _ = in_mode(np.ascontiguousarray(STORED[orientation](upright)), mode)
    file = tmp_path_factory.mktemp("picture") / name
    image.save(file, form, exif=tagged(orientation), lossless=True)
    assert np.array_equal(read_image(file), in_mode(upright, mode)[1])


@settings(max_examples=300)
@given(
    form=st.sampled_from(["JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF"]),
    changes=st.lists(st.tuples(st.integers(0, 160), st.integers(0, 255)), min_size=1, max_size=4),
)
@pytest.mark.filterwarnings("ignore")
def test_damage_gives_pixels_or_a_reason(tmp_path_factory, form, changes):
    content = bytearray(encoded(QUARTERS[::8, ::8], form, exif=tagged(6)))
    for place, value in changes:
        content[place % len(content)] = value
    (file := tmp_path_factory.mktemp("picture") / "a").write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "MAX_PIXELS", 10_000)  # a damaged size may be huge
        try:
            pixels = read_image(file)
        except UnreadableImage as error:
            assert str(error)
        else:
            assert (pixels.dtype, pixels.shape[2:]) == (np.uint8, (3,))


@given(form=st.sampled_from(["JPEG", "PNG", "BMP", "TIFF", "WEBP"]), share=st.floats(0, 0.9))
@pytest.mark.filterwarnings("ignore")
def test_a_truncated_image_is_never_read(tmp_path_factory, form, share):
    content = encoded(np.random.default_rng(0).integers(0, 256, (24, 16, 3), np.uint8), form)
    file = tmp_path_factory.mktemp("picture") / "a.jpg"
    file.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(UnreadableImage):
        read_image(file)


@pytest.mark.parametrize("orientation", STORED)
def test_a_jpeg_is_turned_as_opencv_turns_it(tmp_path, orientation):
    content = encoded(STORED[orientation](QUARTERS), "JPEG", exif=tagged(orientation))
    (file := tmp_path / "a.jpg").write_bytes(content)
    theirs = cv2.imread(str(file))[..., ::-1]
    assert np.abs(read_image(file).astype(int) - theirs).mean() < 1


def test_opencvs_16_bit_colour_and_a_cmyk_jpeg(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), QUARTERS[..., ::-1].astype(np.uint16) * 257)
    assert np.array_equal(read_image(tmp_path / "a.png"), QUARTERS)
    Image.fromarray(QUARTERS).convert("CMYK").save(tmp_path / "a.jpg", quality=95)
    assert np.abs(read_image(tmp_path / "a.jpg").astype(int) - QUARTERS).mean() < 3


@pytest.fixture
def heic(tmp_path):
    pillow_heif = pytest.importorskip("pillow_heif")

    def write(orientation=1):
        stored = Image.fromarray(np.ascontiguousarray(STORED[orientation](QUARTERS)))
        exif = tagged(orientation).tobytes()
        heif = pillow_heif.from_bytes("RGB", stored.size, stored.tobytes())
        heif.save(tmp_path / "a.jpg", exif=exif, quality=95)
        return tmp_path / "a.jpg"

    return write


@pytest.mark.parametrize("orientation", [1, 2, 6])
def test_heic_is_turned_once(heic, orientation):
    assert np.abs(read_image(heic(orientation)).astype(int) - QUARTERS).mean() < 5


def test_a_truncated_heic_is_damaged_and_wants_no_extra(heic):
    (file := heic()).write_bytes(file.read_bytes()[:-40])
    with pytest.raises(UnreadableImage) as caught:
        read_image(file)
    assert not isinstance(caught.value, MissingDecoder)


def test_heic_without_its_decoder_names_the_extra(heic, monkeypatch):
    monkeypatch.setattr(decoding, "readable_formats", lambda: ("JPEG", "PNG"))
    with pytest.raises(MissingDecoder, match="`heic` extra"):
        read_image(heic())


@pytest.mark.parametrize("side", [9_000, 50_000])
def test_size_is_judged_by_the_header_alone(tmp_path, side):
    content = bytearray(encoded(QUARTERS, "PNG"))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(UnreadableImage, match="larger than 80,000,000 pixels"):
        read_image(tmp_path / "a.png")


def test_an_oversized_file_is_not_opened(tmp_path):
    with (tmp_path / "a.webp").open("wb") as file:
        file.truncate(2**30 + 1)  # sparse
    with pytest.raises(UnreadableImage, match="larger than 1,073,741,824 bytes"):
        read_image(tmp_path / "a.webp")


def test_a_mirrored_tag_is_applied_unless_told_not_to(tmp_path, noise):
    exif = Image.Exif()
    exif[0x0112] = 2
    Image.fromarray(pixels := noise()).save(file := tmp_path / "a.png", exif=exif)
    assert np.array_equal(read_image(file), pixels[:, ::-1])
    assert np.array_equal(read_image(file, apply_exif=False), pixels)


def test_capping_only_shrinks(noise):
    assert capped(noise(100, 50), 20).shape == (20, 10, 3)
    assert capped(noise(10, 5), 20).shape == (10, 5, 3)
