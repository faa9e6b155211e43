"""Users' own accessory boxes, in YOLO's format."""

from pathlib import Path, PurePosixPath

import numpy as np

from auricle.data.image_set import Row
from auricle.deocclusion.findings import boxes_annotation
from auricle.errors import AuricleError
from auricle.geometry.annotation import Annotation


def given_boxes(root: Path, row: Row) -> Annotation:
    """Each line has a class, which is ignored, then a box's centre and size in shares."""
    file = next(filter(Path.is_file, _label_files(root / row["path"])), None)
    boxes = []
    for number, line in enumerate(_text(file).splitlines() if file else [], 1):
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


def _label_files(picture: Path) -> list[Path]:
    beside = picture.with_suffix(".txt")
    before, images, after = PurePosixPath(beside.absolute()).as_posix().rpartition("/images/")
    return [Path(f"{before}/labels/{after}"), beside] if images else [beside]


def _text(file: Path) -> str:
    content = file.read_bytes()
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    return content.decode("utf-16" if is_wide else "utf-8-sig", "replace")
