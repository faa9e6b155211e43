"""The pictures that a command or a program hands to a run's tools or an exported model."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from auricle.data.layouts import read_layout, read_manifest
from auricle.data.listing import list_pictures, root_of
from auricle.data.picture_formats import is_picture, starts_like_picture
from auricle.data.pictures import Pixels, UnreadablePicture, read_picture
from auricle.data.recognition import recognise
from auricle.errors import AuricleError

log = logging.getLogger(__name__)

Picture = str | PathLike[str] | Pixels
AT_ONCE = 32


@dataclass
class Files:
    """Rows have a `path` within `root`. What is left out goes to `skipped`, with its `reason`."""

    root: Path
    rows: list[dict[str, Any]]
    skipped: list[dict[str, str]] = field(default_factory=list)
    apply_exif: bool = True

    def batches(self, label: str) -> Iterator[tuple[list[dict[str, Any]], list[Pixels]]]:
        for start in tqdm(range(0, len(self.rows), AT_ONCE), label, disable=None):
            rows, pictures = [], []
            for row in self.rows[start : start + AT_ONCE]:
                try:
                    pictures.append(
                        read_picture(self.root / row["path"], apply_exif=self.apply_exif)
                    )
                    rows.append(row)
                except UnreadablePicture as error:
                    self.skipped.append({"path": row["path"], "reason": f"unreadable: {error}"})
            if rows:
                yield rows, pictures


def all_files(images: Path) -> Files:
    """Of a folder, a manifest or one picture, whoever is in them."""
    if not images.exists():
        raise AuricleError(f"{images} does not exist. Name a folder of pictures, or a manifest.")
    if images.is_dir():
        names = [path.as_posix() for path in list_pictures(images)]
        rows = [{"id": name, "path": name} for name in names]
    elif is_picture(images) or starts_like_picture(images):
        rows = [{"id": images.name, "path": images.name}]
    else:
        rows = read_manifest(images, ["path"]).pictures
    if not rows:
        raise AuricleError(f"{images} holds no pictures. Check the path.")
    return Files(root_of(images), rows)


def files_of_subjects(images: Path) -> Files:
    """In any layout that `auricle check` recognises."""
    dataset = recognise(images)
    location = dataset.path or images
    listing = read_layout(dataset.layout, location, dataset.pattern)
    return Files(root_of(location), listing.pictures, listing.skipped, dataset.applies_exif)


def files_with_any_subjects(images: Path) -> Files:
    files = all_files(images)
    if images.is_dir():
        try:
            return files_of_subjects(images)
        except AuricleError:
            log.warning("The layout of %s doesn't tell who is who, so `subject` is empty", images)
    return files


def as_pixels(picture: Picture) -> Pixels:
    if isinstance(picture, str | PathLike):
        try:
            return read_picture(Path(picture))
        except UnreadablePicture as error:
            raise AuricleError(f"{picture} can't be read: {error}. Name a picture file.") from None
    given = np.asarray(picture)
    pixels = np.atleast_3d(given)
    is_picture_like = given.ndim in (2, 3) and pixels.shape[2] in (1, 3, 4) and given.size
    if given.dtype != np.uint8 or not is_picture_like:
        raise AuricleError(
            f"An array of {given.dtype} and shape {given.shape} is no picture. Give a path, or "
            "height × width × 3 bytes (numpy.uint8) in RGB."
        )
    if pixels.shape[2] == 4:  # on black, as in files
        return (pixels[..., :3] * (pixels[..., 3:] / 255)).round().astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))
