"""Telling images by their names and by their first bytes, without decoding them."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image

_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm"}
_SUFFIXES |= {".pgm", ".gif", ".heic", ".heif", ".hif", ".avif", ".jp2"}
# Most of these are TIFF files, of which Pillow would read only the thumbnail.
_RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"}
# Pillow knows others, but takes stray files for some, and starts Ghostscript for one.
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "GIF", "JPEG2000", "AVIF", "HEIF")
_HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}

# Bound now, since ultralytics replaces it with one that installs a package at an unknown file.
open_image = Image.open


@cache
def readable_formats() -> tuple[str, ...]:
    """Pillow's names for the formats that are read. HEIF needs the `heic` extra."""
    if find_spec("pillow_heif"):
        from pillow_heif import register_heif_opener

        register_heif_opener()
    Image.init()
    return tuple(name for name in _FORMATS if name in Image.OPEN)


def is_image(path: Path) -> bool:
    """Whether a file's suffix is that of an image."""
    return path.suffix.lower() in _SUFFIXES


def is_camera_raw(path: Path) -> bool:
    """Whether a file's suffix is that of a camera's raw format."""
    return path.suffix.lower() in _RAW_SUFFIXES


def is_heic(file: Path) -> bool:
    """Whether a file's first bytes are those of a HEIC image."""
    head = _head(file)
    return head[4:8] == b"ftyp" and head[8:12] in _HEIC_BRANDS


def starts_like_image(file: Path) -> bool:
    """Whether a file's first bytes are those of an image, whatever its name."""
    if not file.is_file():
        return False
    head = _head(file)
    if head.startswith((b"BM", b"P")):  # BMP and PPM, but a text may begin so too
        return _has_header(file)
    tests = (Image.OPEN[name][1] for name in readable_formats())
    return is_heic(file) or any(accepts and accepts(head) for accepts in tests)


def _has_header(file: Path) -> bool:
    try:
        open_image(file, formats=["BMP", "PPM"]).close()
    except (OSError, ValueError):
        return False
    except Image.DecompressionBombError:
        pass  # reading lists it as too large
    return True


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(16)
