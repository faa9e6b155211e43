"""Telling images by their names and by their first bytes, without decoding them."""

import re
import struct
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from PIL import Image, TiffImagePlugin

_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm"}
_SUFFIXES |= {".pgm", ".gif", ".heic", ".heif", ".hif", ".avif", ".jp2", ".j2k", ".jpx", ".mpo"}
_SUFFIXES |= {".pbm", ".pnm", ".pam", ".tga", ".pcx", ".sgi", ".dib", ".qoi", ".fits"}
# Most of these are TIFF files, of which Pillow would read only the thumbnail.
_RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"}
# These are told by their content alone. Pillow would take stray files for some of its others.
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM", "GIF", "JPEG2000", "AVIF", "HEIF")
# Pillow starts Ghostscript for the first, and has no decoder of its own for the rest.
_NEVER = ("EPS", "WMF", "BUFR", "GRIB", "HDF5", "MPEG", "IPTC")
# Of Radiance HDR, Sun raster, QOI, Photoshop and DirectDraw files.
_RARE_MAGIC = (b"#?RADIANCE", b"#?RGBE", b"\x59\xa6\x6a\x95", b"qoif", b"8BPS\0", b"DDS |\0")
# The headers of formats that only OpenCV reads: PAM, colour PFM and Radiance HDR.
_TEXT_HEADERS = (
    rb"P7\s(?=.*?WIDTH\s+(?P<width>\d{1,9}))(?=.*?HEIGHT\s+(?P<height>\d{1,9}))",
    rb"PF\s+(?P<width>\d{1,9})\s+(?P<height>\d{1,9})\s",
    rb"#\?R.*?\n-Y (?P<height>\d{1,9}) \+X (?P<width>\d{1,9})\s",
)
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


def rare_formats(suffix: str) -> list[str]:
    """Pillow's other formats to try on a file: that of its suffix, and those with a clear mark."""
    named = Image.registered_extensions().get(suffix.lower())
    known = [named] if named and named in Image.OPEN and named not in _NEVER else []
    return [*known, "QOI", "PSD", "SUN", "DDS"]


def size_for_opencv(file: IO[bytes]) -> tuple[int, int] | None:
    """The width and height of an image that OpenCV may read where Pillow can't.

    OpenCV itself tells a size only once it has filled the memory for it.
    """
    file.seek(0)
    head = file.read(4096)
    if head.startswith(b"\x89PNG") and head[12:16] == b"IHDR" and len(head) >= 24:
        return struct.unpack(">II", head[16:24])
    if head.startswith(tuple(TiffImagePlugin.PREFIXES)) and len(head) >= 16:
        tags = TiffImagePlugin.ImageFileDirectory_v2(head[: 16 if head[2] == 43 else 8])  # BigTIFF
        file.seek(tags.next)
        tags.load(file)
        width, height = tags.get(256), tags.get(257)
        return (width, height) if isinstance(width, int) and isinstance(height, int) else None
    for header in _TEXT_HEADERS:
        if found := re.match(header, head, re.DOTALL):
            return int(found["width"]), int(found["height"])
    return None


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
    if head.startswith(_RARE_MAGIC):
        return True
    if head.startswith((b"BM", b"P")):  # BMP and PPM, but a text may begin so too
        return _has_header(file)
    tests = (Image.OPEN[name][1] for name in readable_formats())
    return is_heic(file) or any(accepts and accepts(head) for accepts in tests)


def _has_header(file: Path) -> bool:
    try:
        open_image(file, formats=["BMP", "PPM"]).close()
    except (OSError, ValueError):
        with file.open("rb") as stream:
            return size_for_opencv(stream) is not None
    except Image.DecompressionBombError:
        pass  # reading lists it as too large
    return True


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(16)
