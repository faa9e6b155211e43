"""Users' own masks."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np

from auricle.config.tools import GivenMasks
from auricle.data.decoding import Pixels, UnreadableImage, read_image
from auricle.data.image_set import Row
from auricle.data.spelling import Speller
from auricle.errors import AuricleError
from auricle.tools.interface import Annotation, Annotator, mask_annotation, singly
from auricle.tools.masks import Mask


def load_masks(tool: GivenMasks, folder: Path) -> Annotator:
    """The tool that reads ear masks, whose paths start from `folder`."""
    return singly(partial(given_mask, tool, folder))


def given_mask(tool: GivenMasks, root: Path, row: Row, pixels: Pixels) -> Annotation:
    """The ear mask that an image's row of the manifest names."""
    mask = read_mask(tool.column, root, row, pixels.shape)
    return mask_annotation(mask, float(mask.any()))


def read_mask(heading: str, root: Path, row: Row, shape: tuple[int, ...]) -> Mask:
    """Read a user's mask at its image's size.

    A mask may have any size, and 0 and 1 serve as well as black and white.
    """
    if (column := heading.lower()) not in row:
        raise AuricleError(
            f"The manifest has no column '{heading}'. Add it, or set the tool's `column`."
        )
    if not row[column]:
        return np.zeros(shape[:2], bool)
    named = Path(row[column].replace("\\", "/"))
    spellings = Speller(root).on_disk(named)
    path = root / (spellings[0] if len(spellings) == 1 else named)
    try:
        levels = read_image(path).max(axis=2)
    except UnreadableImage as error:
        raise AuricleError(
            f"The mask of {row['id']}, {path}, can't be read: {error}. "
            "Repair it, or leave its cell of the manifest empty."
        ) from None
    marked = (levels > levels.max() / 2).astype(np.float32)
    return cv2.resize(marked, shape[1::-1]) > 0.5
