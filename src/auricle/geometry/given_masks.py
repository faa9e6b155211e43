"""Users' own ear masks."""

from pathlib import Path

import cv2
import numpy as np

from auricle.config.tools import GivenMasks
from auricle.data.image_set import Row
from auricle.data.pictures import Pixels, UnreadablePicture, read_picture
from auricle.errors import AuricleError
from auricle.geometry.annotation import Annotation, mask_annotation


def given_mask(tool: GivenMasks, root: Path, row: Row, pixels: Pixels) -> Annotation:
    """A mask may have any size, and 0 and 1 serve as well as black and white."""
    if (column := tool.column.lower()) not in row:
        raise AuricleError(
            f"The manifest has no column '{tool.column}'. Add it, or set the tool's `column`."
        )
    if not row[column]:
        return mask_annotation(np.zeros(pixels.shape[:2], bool), 0.0)
    path = root / row[column].replace("\\", "/")
    try:
        levels = read_picture(path).max(axis=2)
    except UnreadablePicture as error:
        raise AuricleError(
            f"The mask of {row['id']}, {path}, can't be read: {error}. "
            "Repair it, or leave its cell of the manifest empty."
        ) from None
    on_ear = (levels > levels.max() / 2).astype(np.float32)
    return mask_annotation(cv2.resize(on_ear, pixels.shape[1::-1]) > 0.5, 1.0)
