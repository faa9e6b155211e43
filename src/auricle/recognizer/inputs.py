"""The images that a command or a program hands to a run's tools or an exported model."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from auricle.arrays import is_tensor, without_tensors
from auricle.data.decoding import Pixels, UnreadableImage, pixels_of, read_image
from auricle.data.image_formats import is_image, starts_like_image
from auricle.data.layouts.detection import detect_layout
from auricle.data.layouts.listing import list_images, root_of
from auricle.data.layouts.readers import read_layout, read_manifest
from auricle.data.subject_ids import doubts_about
from auricle.errors import AuricleError

log = logging.getLogger(__name__)

ImageInput = str | PathLike[str] | Image.Image | Pixels
AT_ONCE = 32


@dataclass
class Files:
    """The image files that were handed over.

    Rows have a `path` within `root`. What is left out goes to `skipped`, with its `reason`.
    """

    root: Path
    rows: list[dict[str, Any]]
    skipped: list[dict[str, str]] = field(default_factory=list)
    apply_exif: bool = True

    @property
    def doubts(self) -> list[str]:
        """Warnings of subjects' ids that may not stand for one person each."""
        return doubts_about(filter(None, (row.get("subject") for row in self.rows)))

    def batches(self, label: str) -> Iterator[tuple[list[dict[str, Any]], list[Pixels]]]:
        progress = tqdm(desc=label, total=len(self.rows), unit=" images", disable=None)
        for start in range(0, len(self.rows), AT_ONCE):
            rows, images = [], []
            for row in self.rows[start : start + AT_ONCE]:
                try:
                    images.append(read_image(self.root / row["path"], apply_exif=self.apply_exif))
                    rows.append(row)
                except UnreadableImage as error:
                    self.skipped.append({"path": row["path"], "reason": f"unreadable: {error}"})
            if rows:
                yield rows, images
            progress.update(len(self.rows[start : start + AT_ONCE]))
        progress.close()


def all_files(images: Path) -> Files:
    """List the images of a folder, a manifest or one file, whoever is in them."""
    if not images.exists():
        raise AuricleError(f"{images} does not exist. Name a folder of images, or a manifest.")
    if images.is_dir():
        names = [path.as_posix() for path in list_images(images)]
        rows = [{"id": name, "path": name} for name in names]
    elif is_image(images) or starts_like_image(images):
        rows = [{"id": images.name, "path": images.name}]
    else:
        rows = read_manifest(images, ["path"]).images
    if not rows:
        raise AuricleError(f"{images} holds no images. Check the path.")
    return Files(root_of(images), rows)


def files_of_subjects(images: Path) -> Files:
    """List images with their subjects, in any layout that `auricle check` recognises."""
    dataset = detect_layout(images)
    location = dataset.path or images
    listing = read_layout(dataset.layout, location, dataset.pattern)
    return Files(root_of(location), listing.images, listing.skipped, dataset.applies_exif)


def files_with_any_subjects(images: Path) -> Files:
    """List the images, with their subjects if the layout tells them."""
    files = all_files(images)
    if images.is_dir():
        try:
            return files_of_subjects(images)
        except AuricleError:
            log.warning("The layout of %s doesn't tell who is who, so `subject` is empty", images)
    return files


def as_pixels(image: ImageInput) -> Pixels:
    """Turn a path, an array of bytes or a tensor into RGB pixels of shape height × width × 3."""
    if isinstance(image, str | PathLike):
        try:
            return read_image(Path(image).expanduser())
        except UnreadableImage as error:
            raise AuricleError(f"{image} can't be read: {error}. Name an image file.") from None
    if isinstance(image, Image.Image):
        try:
            return pixels_of(image)
        except UnreadableImage as error:
            raise AuricleError(f"A PIL image can't be read: {error}. Give its path.") from None
    given = _bytes_of_tensor(image) if is_tensor(image) else np.asarray(image)
    pixels = np.atleast_3d(given)
    is_image_like = given.ndim in (2, 3) and pixels.shape[2] in (1, 3, 4) and given.size
    if given.dtype != np.uint8 or not is_image_like:
        raise AuricleError(
            f"An array of {given.dtype} and shape {given.shape} is no image. Give a path, a PIL "
            "image, or height × width × 3 bytes (numpy.uint8) in RGB."
        )
    if pixels.shape[2] == 4:  # on black, as in files
        return as_pixels(Image.fromarray(pixels))
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))


def _bytes_of_tensor(tensor: Any) -> Any:
    """As torchvision has images: channels first, and floats from 0 to 1."""
    levels = without_tensors(tensor)
    if levels.ndim == 3 and len(levels) in (1, 3, 4) and levels.shape[2] not in (1, 3, 4):
        levels = np.moveaxis(levels, 0, 2)
    if levels.dtype.kind not in "iuf" or not levels.size:
        return levels
    white = 1 if levels.dtype.kind == "f" and levels.max() <= 1 else 255
    is_whole = white == 1 or not (levels % 1).any()
    if not (levels.min() >= 0 and levels.max() <= white and is_whole):
        raise AuricleError(
            f"A tensor from {levels.min():g} to {levels.max():g} is no image. Give bytes, or "
            "floats from 0 to 1 that are not normalised, since the model does that itself."
        )
    return np.round(levels * (255 / white)).astype(np.uint8)


def is_several(images: Any) -> bool:
    """Whether this is a sequence or a batch of images, and not one."""
    if isinstance(images, str | bytes | PathLike | Image.Image) or not isinstance(images, Iterable):
        return False
    return getattr(images, "ndim", 1) in (1, 4)


def several(images: Any) -> Sequence[ImageInput]:
    """One image or many, as many."""
    return list(images) if is_several(images) else [images]
