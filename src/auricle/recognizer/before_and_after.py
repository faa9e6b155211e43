"""The sheet on which `auricle deocclude` shows what it did."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from anyascii import anyascii
from PIL import Image, ImageDraw

from auricle.data.decoding import fit_within, read_image
from auricle.tools.masks import resized

_PLACE = (128, 176)  # the width and height of an image
_CAPTION, _GAP, _PER_ROW = 16, 12, 6
_CHARACTERS = 44  # that fit over a pair


def before_and_after(pairs: Iterable[tuple[str, Path, Path, Path]]) -> Image.Image:
    """Each pair has a caption and the files before, after and of the mask, which is outlined."""
    tiles = [_tile(*pair) for pair in pairs] or [_blank("No image could be read.")]
    (width, height), columns = tiles[0].size, min(len(tiles), _PER_ROW)
    sheet = Image.new("RGB", (width * columns, height * -(-len(tiles) // columns)), "white")
    for number, tile in enumerate(tiles):
        sheet.paste(tile, (width * (number % columns), height * (number // columns)))
    return sheet


def _tile(caption: str, before: Path, after: Path, mask: Path) -> Image.Image:
    tile = _blank(caption)
    first, second = (fit_within(read_image(file), _PLACE).copy() for file in (before, after))
    filled = resized(read_image(mask)[..., 0] > 0, first.shape).astype(np.uint8)
    edges, _ = cv2.findContours(filled, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    cv2.drawContours(first, edges, -1, (0, 255, 0))
    tile.paste(Image.fromarray(first), (0, _CAPTION))
    tile.paste(Image.fromarray(second), (first.shape[1] + 2, _CAPTION))
    return tile


def _blank(caption: str) -> Image.Image:
    tile = Image.new("RGB", (2 * _PLACE[0] + _GAP, _PLACE[1] + _CAPTION + _GAP), "white")
    ImageDraw.Draw(tile).text((0, 2), anyascii(caption)[-_CHARACTERS:], "black")
    return tile
