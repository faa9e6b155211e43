"""Turning a picture file into RGB pixels."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Pixels = NDArray[np.uint8]  # height × width × 3, RGB; a mask lacks the last axis

MAX_PIXELS = 80_000_000


class UnreadablePicture(Exception):
    """The message is the reason, short enough for a table."""


def read_picture(path: Path, *, apply_exif: bool = True) -> Pixels:
    try:
        if path.stat().st_size == 0:
            raise UnreadablePicture("empty file")
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UnreadablePicture(f"larger than {MAX_PIXELS:,} pixels")
            return _to_rgb(ImageOps.exif_transpose(image) if apply_exif else image)
    except FileNotFoundError:
        raise UnreadablePicture("no such file") from None
    except Image.UnidentifiedImageError:
        raise UnreadablePicture("not a picture in a known format") from None
    # Pillow's decoders raise all of these for damaged files.
    except (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError) as error:
        raise UnreadablePicture(getattr(error, "strerror", None) or str(error)) from None


def _to_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):  # Pillow would clip 16 bits instead of scaling them
        image = Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def resize(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Resize to (width, height), without aliasing."""
    shrinking = size[0] * size[1] < pixels.shape[0] * pixels.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, size, interpolation=method))


def capped(pixels: Pixels, max_side: int) -> Pixels:
    return fit_within(pixels, (max_side, max_side)) if max(pixels.shape[:2]) > max_side else pixels


def fit_within(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Scale up or down until the picture just fits (width, height), keeping its aspect ratio."""
    height, width = pixels.shape[:2]
    scale = min(size[0] / width, size[1] / height)
    return resize(pixels, (max(1, round(width * scale)), max(1, round(height * scale))))
