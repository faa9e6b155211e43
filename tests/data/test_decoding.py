import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import Base as Tag

from auricle.data import decoding
from auricle.data.decoding import MissingDecoder, UnreadableImage, capped, pixels_of, read_image
from auricle.data.image_formats import is_image, starts_like_image
from auricle.errors import AuricleError
from auricle.recognizer.inputs import as_pixels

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
    form=st.sampled_from(["JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "QOI", "DDS", "PPM"]),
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


RAMP = np.dstack([np.linspace(0, 255, 16 * 24).reshape(16, 24)] * 3).round().astype(np.uint8)
RAMP[..., 1] = RAMP[::-1, :, 1]
RAMP[..., 2] //= 2


def gap(pixels, right):
    return np.abs(pixels.astype(int) - np.atleast_3d(right)).max()


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("right", [RAMP, RAMP[..., 0]], ids=["colour", "grey"])
def test_fewer_bits_in_a_16_bit_file_keep_their_contrast(tmp_path, suffix, bits, right):
    levels = (right / 255 * (2**bits - 1)).round().astype(np.uint16)
    cv2.imwrite(str(file := tmp_path / f"a{suffix}"), np.atleast_3d(levels)[..., ::-1])
    assert gap(read_image(file), right) <= 1
    with Image.open(file) as image:
        assert np.array_equal(pixels_of(image), read_image(file))


def tiff(content, width, height, bits, **more):
    tags = {256: width, 257: height, 258: bits, 262: 1, 273: 8, 278: height, 279: len(content)}
    tags = sorted((tags | {Tag[name]: value for name, value in more.items()}).items())
    entries = b"".join(struct.pack("<HHIHH", tag, 3, 1, value, 0) for tag, value in tags)
    directory = struct.pack("<H", len(tags)) + entries + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(content)) + content + directory


@pytest.mark.parametrize(
    ("content", "right"),
    [
        (tiff(bytes.fromhex("000333"), 2, 1, 12), [0, 51]),
        (b"P5 2 1 4095 " + struct.pack(">2H", 0, 0x333), [0, 51]),
        (b"P6 2 1 4095 " + struct.pack(">6H", 0, 0, 0, *[0x333] * 3), [0, 51]),
        (tiff(struct.pack("<2H", 257, 2570), 2, 1, 16), [1, 10]),
        (tiff(struct.pack("<2H", 0, 65535), 2, 1, 16, PhotometricInterpretation=0), [255, 0]),
        (tiff(struct.pack("<2h", -32768, 32767), 2, 1, 16, SampleFormat=2), [0, 255]),
        (tiff(struct.pack("<2I", 2**30, 2**32 - 1), 2, 1, 32), [64, 255]),
        (tiff(struct.pack("<2f", 0.2, 1.04), 2, 1, 32, SampleFormat=3), [51, 255]),
        (tiff(struct.pack("<2f", -1, 1), 2, 1, 32, SampleFormat=3), [0, 255]),
        (tiff(struct.pack("<2f", 819, 4095), 2, 1, 32, SampleFormat=3), [51, 255]),
        (tiff(struct.pack("<2f", 0.2, np.inf), 2, 1, 32, SampleFormat=3), [51, 255]),
        (tiff(struct.pack("<2d", 0.2, 1), 2, 1, 64, SampleFormat=3), [51, 255]),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else str(value),
)
def test_white_is_where_the_file_or_its_kind_of_number_puts_it(tmp_path, content, right):
    (file := tmp_path / "a").write_bytes(content)
    assert read_image(file)[0, :, 0].tolist() == right


@pytest.mark.parametrize("orientation", STORED)
def test_deep_colour_is_turned_once(tmp_path, orientation):
    levels = np.ascontiguousarray(STORED[orientation](RAMP)).astype("<u2") * 16 + 7
    height, width = levels.shape[:2]
    more = {"SamplesPerPixel": 3, "PhotometricInterpretation": 2, "Orientation": orientation}
    (tmp_path / "a.tif").write_bytes(tiff(levels.tobytes(), width, height, 16, **more))
    png = cv2.imencode(".png", levels[..., ::-1])[1].tobytes()
    (tmp_path / "a.png").write_bytes(with_chunk(png, b"eXIf", tagged(orientation).tobytes()[6:]))
    assert gap(read_image(tmp_path / "a.tif"), RAMP) <= 1
    assert gap(read_image(tmp_path / "a.png"), RAMP) <= 1


@pytest.mark.parametrize("suffix", [".tga", ".pcx", ".sgi", ".qoi", ".dds", ".dib", ".j2k"])
def test_pillows_rarer_formats_are_listed_and_read(tmp_path, suffix):
    Image.fromarray(RAMP).save(file := tmp_path / f"a{suffix}")
    assert is_image(file) or starts_like_image(file)
    assert np.array_equal(read_image(file), RAMP)


@pytest.mark.parametrize("suffix", [".ras", ".pfm", ".hdr", ".tif"])
def test_what_opencv_writes_is_listed_and_read(tmp_path, suffix):
    levels = RAMP if suffix == ".ras" else RAMP.astype(np.float32) / 255
    cv2.imwrite(str(file := tmp_path / f"a{suffix}"), levels[..., ::-1])
    assert is_image(file) or starts_like_image(file)
    assert gap(read_image(file), RAMP) <= 2  # Radiance's channels share an exponent


def test_pam_is_read_in_the_order_of_its_specification(tmp_path):
    header = b"P7\nWIDTH 24\nHEIGHT 16\nDEPTH 3\nMAXVAL 255\nTUPLTYPE RGB\nENDHDR\n"
    (file := tmp_path / "a.pam").write_bytes(header + RAMP.tobytes())
    assert np.array_equal(read_image(file), RAMP)


def with_chunk(png, kind, content, checksum=None):
    checksum = zlib.crc32(kind + content) if checksum is None else checksum
    chunk = struct.pack(">I", len(content)) + kind + content + struct.pack(">I", checksum)
    return png[:33] + chunk + png[33:]


def test_faults_beside_the_pixels_lose_no_image(tmp_path):
    png, jpeg = encoded(RAMP, "PNG"), encoded(RAMP, "JPEG")
    from_jpeg = np.asarray(Image.open(io.BytesIO(jpeg)))
    for content, right in [
        (with_chunk(png, b"tEXt", b"a\0b", checksum=0), RAMP),
        (with_chunk(png, b"zTXt", b"a\0\0" + zlib.compress(b"b" * 2**21)), RAMP),
        (with_chunk(png, b"eXIf", b"no tags at all"), RAMP),
        (encoded(np.dstack([RAMP, 0 * RAMP[..., 0]]), "PNG"), RAMP),
        (jpeg[:-2], from_jpeg),
    ]:
        (file := tmp_path / "a").write_bytes(content)
        assert np.array_equal(read_image(file), right)


def test_a_jpeg_cut_at_a_restart_mark_is_not_read(tmp_path):
    content = encoded(QUARTERS, "JPEG", restart_marker_rows=1)
    (file := tmp_path / "a.jpg").write_bytes(content[: content.rindex(b"\xff\xd2")])
    with pytest.raises(UnreadableImage, match="truncated"):
        read_image(file)


def test_opencv_is_not_given_an_image_past_the_limit(tmp_path):
    (file := tmp_path / "a.pfm").write_bytes(b"PF\n30000 30000\n-1\n")
    with pytest.raises(UnreadableImage, match="larger than 80,000,000 pixels"):
        read_image(file)


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
@pytest.mark.parametrize("loaded", [False, True])
def test_a_pil_image_gives_its_files_pixels(tmp_path, form, loaded):
    for mode in LOSSLESS_MODES[form]:
        image, _ = in_mode(np.ascontiguousarray(STORED[6](RAMP)), mode)
        image.save(file := tmp_path / "a", form, exif=tagged(6))
        with file.open("rb") as stream:
            given = Image.open(stream).copy() if loaded else Image.open(stream)
            assert np.array_equal(as_pixels(given), in_mode(RAMP, mode)[1])
            assert np.array_equal(as_pixels(given), read_image(file))  # and a second time


def test_a_pil_image_whose_file_is_closed_is_refused(tmp_path):
    Image.fromarray(RAMP).save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        pass
    with pytest.raises(AuricleError, match="closed"):
        as_pixels(image)


@pytest.mark.parametrize(
    ("bits", "row", "levels"),
    [
        (1, b"\x80", [0, 0]),
        (2, b"\xe0", [0, 170]),
        (4, b"\xf8", [0, 136]),
        (16, b"\xff\xff\x80\x80", [0, 128]),
    ],
)
def test_a_grey_pngs_transparent_level_is_black_at_any_depth(tmp_path, bits, row, levels):
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 2, 1, bits, 0, 0, 0, 0),
        b"tRNS": struct.pack(">H", 2**bits - 1),
        b"IDAT": zlib.compress(b"\0" + row),
        b"IEND": b"",
    }
    content = b"\x89PNG\r\n\x1a\n"
    for kind, body in chunks.items():
        content += (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )
    (tmp_path / "grey.png").write_bytes(content)
    assert read_image(tmp_path / "grey.png")[0, :, 0].tolist() == levels
