"""Turning an image file into RGB pixels."""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile
from PIL.ExifTags import Base as Tag

from auricle.data.bit_depth import FULL_16_BITS, to_bytes, white_of
from auricle.data.image_formats import (
    is_camera_raw,
    is_heic,
    open_image,
    rare_formats,
    readable_formats,
    size_for_opencv,
    starts_like_image,
)

Pixels = NDArray[np.uint8]  # height × width × 3, RGB; a mask lacks the last axis

MAX_PIXELS = 80_000_000
MAX_FILE_BYTES = 2**30  # some decoders take in the whole file to learn its size in pixels
CAMERA_RAW = "a camera's raw file; export it as JPEG or TIFF"

# Pillow's decoders raise all of these for damaged files.
_DAMAGE = (
    *(OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError),
    *(LookupError, ArithmeticError, struct.error),
)
_DEEP_COLOUR = ("PNG", "TIFF", "PPM", "JPEG2000")
# By EXIF's orientation.
_TURNS: dict[int, Callable[[Any], Any]] = {
    2: np.fliplr,
    3: lambda pixels: pixels[::-1, ::-1],
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, -1),
    7: lambda pixels: pixels[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90,
}


class UnreadableImage(Exception):
    """A file can't be decoded. The message is the reason, short enough for a table."""


class MissingDecoder(UnreadableImage):
    """An image's format needs a library that isn't installed. The file may be sound."""


def read_image(path: Path, *, apply_exif: bool = True) -> Pixels:
    """Decode an image file to RGB bytes of shape height × width × 3.

    A HEIC image is always turned upright, since its decoder does that.
    """
    with _reasons():
        _check_file(path)
        # Given a path, Pillow maps a plain TIFF into memory, and garbles it if it is to be turned.
        with path.open("rb") as file:
            try:
                return _decode(file, path.suffix, apply_exif)
            except Image.UnidentifiedImageError:
                if is_heic(path) and "HEIF" not in readable_formats():
                    raise MissingDecoder(
                        "HEIC needs auricle's `heic` extra: pip install pillow-heif"
                    ) from None
                if starts_like_image(path):
                    raise UnreadableImage("damaged, or in a rare variant of its format") from None
                raise UnreadableImage("not an image in a known format") from None


def pixels_of(image: Image.Image) -> Pixels:
    """The pixels of a PIL image, as `read_image` would give those of its file."""
    with _reasons():
        if isinstance(image, ImageFile.ImageFile) and image.tile and image.tell() == 0:
            # Not loaded, so not edited either. Loading would lose the low bits of deep colour.
            if image.fp is None or getattr(image.fp, "closed", False):
                raise UnreadableImage("its file was closed before it was loaded")
            return _decode(image.fp, Path(os.fsdecode(image.filename)).suffix, apply_exif=True)
        _check_size(*image.size)
        return _from_pillow(image, apply_exif=True)


@contextmanager
def _reasons() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UnreadableImage("no such file") from None
    except Image.DecompressionBombError:
        raise _too_large() from None
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise UnreadableImage(" ".join(reason.split()) or "damaged") from None


def _check_file(path: Path) -> None:
    size = path.stat().st_size
    if size == 0:
        raise UnreadableImage("empty file")
    if size > MAX_FILE_BYTES:
        raise UnreadableImage(f"larger than {MAX_FILE_BYTES:,} bytes")
    if is_camera_raw(path):
        raise UnreadableImage(CAMERA_RAW)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large()
    if not width * height:
        raise UnreadableImage("no pixels")


def _too_large() -> UnreadableImage:
    return UnreadableImage(f"larger than {MAX_PIXELS:,} pixels")


def _decode(file: IO[bytes], suffix: str, apply_exif: bool) -> Pixels:
    """By Pillow, and by OpenCV where only that gets the whole image."""
    try:
        image = open_image(file, formats=[*readable_formats(), *rare_formats(suffix)])
    except _DAMAGE:
        if (levels := _read_by_opencv(file, apply_exif)) is None:
            raise
        return _from_levels(levels)
    _check_size(*image.size)
    may_be_deep = image.format in _DEEP_COLOUR and not _stated_white(image)
    try:
        pixels = _from_pillow(image, apply_exif)
    except _DAMAGE:
        if image.format in ("JPEG", "MPO"):
            if (whole := _with_its_end_mark(_content(file), apply_exif)) is not None:
                return whole
        elif image.format == "PNG" and (levels := _read_by_opencv(file, apply_exif)) is not None:
            return _from_levels(levels)
        raise
    # Pillow keeps only the high byte of 16-bit colour, which leaves little of 10 to 14 bits.
    if may_be_deep and image.mode in ("RGB", "RGBA") and pixels.max() <= 64:
        levels = _read_by_opencv(file, apply_exif, image.size)
        if levels is not None and levels.itemsize == 2 and white_of(levels[..., :3]) < FULL_16_BITS:
            return _from_levels(levels)
    return pixels


def _from_pillow(image: Image.Image, apply_exif: bool) -> Pixels:
    white, tags = _stated_white(image), getattr(image, "tag_v2", {})
    grey_bits = _bits_of_grey_png(image)
    image.load()
    clear = image.info.get("transparency") if grey_bits else None
    turn = _turn_of(image.getexif) if apply_exif else None
    if image.mode.startswith(("I", "F")):  # Pillow would clip these instead of scaling them
        levels = np.asarray(image)
        if image.mode == "I" and tags.get(Tag.BitsPerSample) == (32,):
            levels = levels.view(np.int32 if tags.get(Tag.SampleFormat) == (2,) else np.uint32)
        grey = to_bytes(levels if clear is None else np.where(levels == clear, 0, levels), white)
        image = Image.fromarray(~grey if tags.get(Tag.PhotometricInterpretation) == 0 else grey)
    elif clear is not None and grey_bits in (2, 4):  # Pillow scales the levels, but not this one
        image = image.copy()
        image.info["transparency"] = clear * 255 // (2**grey_bits - 1)
    pixels = np.asarray(_on_black(image))
    return np.ascontiguousarray(turn(pixels)) if turn else pixels


def _bits_of_grey_png(image: Image.Image) -> int | None:
    """The depth of a grey PNG, in which one level may be transparent. It is gone once loaded."""
    if image.mode == "I;16":
        return 16
    tiles = getattr(image, "tile", []) if image.format == "PNG" else []
    return {"L;2": 2, "L;4": 4}.get(tiles[0].args) if tiles else None


def _stated_white(image: Image.Image) -> int | None:
    """The level of white in what Pillow decodes, if the file states a depth other than 16 bits."""
    if getattr(image, "tag_v2", {}).get(Tag.BitsPerSample) == (12,):
        return 2**12 - 1
    for codec, *_, details in getattr(image, "tile", []):
        if codec.startswith("ppm") and not isinstance(details, str) and details[-1] != FULL_16_BITS:
            return FULL_16_BITS  # Pillow scales to that
    return None


def _on_black(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = (image.convert("LA") if image.mode == "La" else image).convert("RGBA")
    *colours, (_, most_opaque) = (band.getextrema() for band in image.split())
    # Some programs leave a fourth channel at zero, and mean nothing by it.
    if most_opaque or all(low == high for low, high in colours):
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image)
    return image.convert("RGB")


def _turn_of(read_exif: Callable[[], Image.Exif]) -> Callable[[Any], Any] | None:
    """What makes an image upright. Damaged metadata is no reason to lose sound pixels."""
    try:
        return _TURNS.get(read_exif().get(Tag.Orientation, 1))
    except _DAMAGE:
        return None


def _with_its_end_mark(content: bytes, apply_exif: bool) -> Pixels | None:
    """The pixels of a JPEG that lacks only its end mark. What follows then changes none."""
    filler = bytes(range(1, 255))
    restarts = b"".join(bytes([0xFF, 0xD0 + number]) + filler for number in range(8))
    try:
        bare, filled = (
            _from_pillow(open_image(BytesIO(content + end), formats=["JPEG"]), apply_exif)
            for end in (b"\xff\xd9", filler + restarts + b"\xff\xd9")
        )
    except _DAMAGE:
        return None
    return bare if np.array_equal(bare, filled) else None


def _read_by_opencv(
    file: IO[bytes], apply_exif: bool, size: tuple[int, int] | None = None
) -> NDArray[Any] | None:
    """Samples of any type, as height × width × channels in RGB or RGBA. None if it fails too."""
    if (size := size or size_for_opencv(file)) is None:
        return None
    _check_size(*size)
    try:
        content = np.frombuffer(_content(file), np.uint8)
        levels, kinds, blocks = cv2.imdecodeWithMetadata(content, cv2.IMREAD_UNCHANGED)
    except cv2.error:
        return None
    if levels is None:
        return None
    levels = np.atleast_3d(levels)
    order = {1: [0, 0, 0], 2: [0, 0, 0, 1], 3: [2, 1, 0], 4: [2, 1, 0, 3]}[levels.shape[2]]
    if content[:2].tobytes() == b"P7" and levels.shape[2] > 2:  # OpenCV leaves PAM in RGB
        order.sort()
    exif = dict(zip(kinds, blocks, strict=True)).get(cv2.IMAGE_METADATA_EXIF)
    turn = _turn_of(lambda: _exif_in(exif.tobytes())) if apply_exif and exif is not None else None
    return turn(levels[..., order]) if turn else levels[..., order]


def _exif_in(block: bytes) -> Image.Exif:
    (exif := Image.Exif()).load(block)
    return exif


def _from_levels(levels: NDArray[Any]) -> Pixels:
    if levels.dtype != np.uint8:
        parts = (levels[..., :3], levels[..., 3:])  # alpha may fill a range that the colours don't
        levels = np.dstack([to_bytes(part) for part in parts if part.size])
    return np.asarray(_on_black(Image.fromarray(np.ascontiguousarray(levels))))


def _content(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Resize to (width, height), without aliasing."""
    shrinking = size[0] * size[1] < pixels.shape[0] * pixels.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, size, interpolation=method))


def capped(pixels: Pixels, max_side: int) -> Pixels:
    """Shrink an image whose longer side exceeds `max_side` pixels, and leave others alone."""
    return fit_within(pixels, (max_side, max_side)) if max(pixels.shape[:2]) > max_side else pixels


def fit_within(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Scale up or down until the image just fits (width, height), keeping its aspect ratio."""
    height, width = pixels.shape[:2]
    scale = min(size[0] / width, size[1] / height)
    return resize(pixels, (max(1, round(width * scale)), max(1, round(height * scale))))
