"""The tools that read users' own accessory masks and boxes."""

from pathlib import Path

import numpy as np

from auricle.config import accessory_tools
from auricle.data.image_set import Row
from auricle.data.tables import read_text
from auricle.errors import AuricleError
from auricle.tools.accessories.annotations import boxes_annotation, known_annotation
from auricle.tools.ears.given import read_mask
from auricle.tools.interface import Annotation, Annotator, singly


def load_boxes(folder: Path) -> Annotator:
    """The tool that reads YOLO's label files for the dataset in `folder`."""
    return singly(lambda row, _: given_boxes(folder, row))


def load_masks(tool: accessory_tools.GivenAccessoryMasks, folder: Path) -> Annotator:
    """The tool that reads accessory masks, whose paths start from `folder`."""
    return singly(
        lambda row, pixels: known_annotation(read_mask(tool.column, folder, row, pixels.shape))
    )


def given_boxes(root: Path, row: Row) -> Annotation:
    """Read an image's accessory boxes from its label file.

    YOLO's format: a line has a class, which is ignored, then a centre and size in shares.
    """
    image = root / row["path"]
    names = [image.with_suffix(suffix).name for suffix in (".txt", ".TXT")]
    folders = accessory_tools.label_folders(image.parent)
    file = next(filter(Path.is_file, (folder / name for folder in folders for name in names)), None)
    boxes = []
    for number, line in enumerate(read_text(file).splitlines() if file else [], 1):
        if not line.strip():
            continue
        try:
            _, x, y, width, height = (float(word.replace(",", ".")) for word in line.split())
        except ValueError:
            x = y = width = height = np.nan
        if not (0 <= x <= 1 and 0 <= y <= 1 and 0 < width <= 1 and 0 < height <= 1):
            raise AuricleError(
                f"{file}, line {number}: '{line[:60]}' is no box. Write a class number, then the "
                "centre's x and y, the width and the height, each as a share from 0 to 1."
            )
        boxes.append([x - width / 2, y - height / 2, x + width / 2, y + height / 2, 1])
    return boxes_annotation(np.reshape(boxes, (-1, 5)).clip(0, 1))
