"""Turning an image file into RGB pixels."""

import struct
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from auricle.data.image_formats import is_camera_raw, is_heic, open_image, readable_formats

Pixels = NDArray[np.uint8]  # height × width × 3, RGB; a mask lacks the last axis

MAX_PIXELS = 80_000_000
MAX_FILE_BYTES = 2**30  # some decoders take in the whole file to learn its size in pixels
CAMERA_RAW = "a camera's raw file; export it as JPEG or TIFF"

# Pillow's decoders raise all of these for damaged files.
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, struct.error)


class UnreadableImage(Exception):
    """A file can't be decoded. The message is the reason, short enough for a table."""


class MissingDecoder(UnreadableImage):
    """An image's format needs a library that isn't installed. The file may be sound."""


def read_image(path: Path, *, apply_exif: bool = True) -> Pixels:
    """Decode an image file to RGB bytes of shape height × width × 3.

    A HEIC image is always turned upright, since its decoder does that.
    """
    too_large = UnreadableImage(f"larger than {MAX_PIXELS:,} pixels")
    try:
        _check_file(path)
        # Given a path, Pillow maps a plain TIFF into memory, and garbles it if it is to be turned.
        with path.open("rb") as file, open_image(file, formats=readable_formats()) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            return _to_rgb(ImageOps.exif_transpose(image) if apply_exif else image)
    except FileNotFoundError:
        raise UnreadableImage("no such file") from None
    except Image.DecompressionBombError:
        raise too_large from None
    except Image.UnidentifiedImageError:
        if is_heic(path) and "HEIF" not in readable_formats():
            raise MissingDecoder(
                "HEIC needs auricle's `heic` extra: pip install pillow-heif"
            ) from None
        raise UnreadableImage("not an image in a known format") from None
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


def _to_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these instead of scaling them
        levels = np.nan_to_num(np.asarray(image))
        if image.mode != "F":
            levels = levels / 257
        elif levels.max() <= 1:
            levels = levels * 255
        image = Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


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
