"""What a run would find in a dataset, worked out without writing anything."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from auricle.config.datasets import Dataset
from auricle.data.decoding import UnreadableImage, read_image
from auricle.data.ingest import (
    cleaning_warnings,
    failure_attributes,
    image_attributes,
    sort_out,
    table_of_files,
)
from auricle.data.layouts.detection import detect_layout
from auricle.data.layouts.listing import list_images, root_of
from auricle.data.layouts.readers import Listing, read_layout
from auricle.data.layouts.subject_folders import subject_depth
from auricle.data.spelling import side_named
from auricle.data.subjects import subject_warnings, why_no_study
from auricle.hardware import usable_cores

_MAX_THREADS = 8  # each holds an image at its full size
_CAMERA_SHAPES = np.array([1, 4 / 3, 3 / 2, 16 / 9])


@dataclass(frozen=True)
class Inspection:
    """What a dataset holds: the images that a run would keep or drop, and warnings."""

    dataset: Dataset
    location: Path  # the folder or manifest that is read
    images: pd.DataFrame  # those that a run would keep
    dropped: pd.DataFrame
    warnings: list[str]

    def summary(self) -> dict[str, Any]:
        sides = self.images.get("side", pd.Series(index=self.images.index, dtype=str))
        return {
            "path": str(self.location),
            "layout": self.dataset.layout,
            "pattern": self.dataset.pattern,
            "images": len(self.images),
            "subjects": self.images["subject"].nunique(),
            "sides": sides.fillna("unknown").value_counts().sort_index().to_dict(),
            "skipped": self.dropped[["path", "reason"]].to_dict("records"),
            "warnings": self.warnings,
        }


def inspect_dataset(
    data: Path, layout: str | None = None, pattern: str | None = None, *, locating: bool = False
) -> Inspection:
    """Find what a run would keep of a dataset.

    It decodes every image, as only that shows which are damaged or repeated.
    """
    dataset = detect_layout(data, layout, pattern)
    location = dataset.path or data
    listing = read_layout(dataset.layout, location, dataset.pattern)
    files = table_of_files(listing, location, dataset.layout)
    attributes = _examine(files, root_of(location), apply_exif=dataset.applies_exif)
    skipped = pd.DataFrame(listing.skipped, columns=["path", "reason"], dtype=str)
    images, dropped = sort_out(files, attributes, skipped, max_unreadable=1)

    warnings = list(filter(None, [why_no_study(images)]))
    if dataset.pattern and not pattern:
        first = images.iloc[0]
        warnings.append(
            f"Subjects are guessed from the files' names: {first['path']} shows "
            f"'{first['subject']}'. If that is wrong, give a --pattern."
        )
    if dataset.layout == "folders":
        warnings += _nested_folders(listing)
    if location != data:
        warnings += _unlisted_images(listing, location)
    warnings += _too_many_unreadable(attributes, dataset.max_unreadable)
    warnings += cleaning_warnings(files, dropped, dataset.release_id)
    warnings += subject_warnings(images)
    if not dataset.published and not locating:
        warnings += _whole_heads(images)
    return Inspection(dataset, location, images, dropped, warnings)


def _examine(files: pd.DataFrame, root: Path, *, apply_exif: bool) -> pd.DataFrame:
    def examine(path: str) -> dict[str, Any]:
        try:
            return image_attributes(read_image(root / path, apply_exif=apply_exif))
        except UnreadableImage as error:
            return failure_attributes(error)

    with ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS)) as pool:
        found = pool.map(examine, files["path"])
        attributes = list(tqdm(found, "Reading", len(files), leave=False, disable=None))
    return pd.DataFrame(attributes).assign(id=files["id"].tolist())


def _nested_folders(listing: Listing) -> Iterator[str]:
    """Folders inside a subject's may be sittings, or may be the real subjects."""
    paths = [Path(image["path"]) for image in listing.images]
    depth = subject_depth(paths)
    for path in paths:
        if not all(map(side_named, path.parts[depth + 1 : -1])):
            yield (
                f"{path} counts as subject '{path.parts[depth]}', whose folder holds further "
                "folders. If those are the subjects, give a --pattern or name their folder."
            )
            return


def _unlisted_images(listing: Listing, manifest: Path) -> Iterator[str]:
    present = {path.as_posix() for path in list_images(manifest.parent)}
    if unlisted := sorted(present - set(listing.sources)):
        yield (
            f"{manifest.name} leaves out {len(unlisted):,} of the folder's images, such as "
            f"{unlisted[0]}. Add their rows, or choose another --layout."
        )


def _too_many_unreadable(attributes: pd.DataFrame, max_unreadable: float) -> Iterator[str]:
    if (count := (attributes["problem"] != "").sum()) > max_unreadable * len(attributes):
        yield (
            f"{count:,} of {len(attributes):,} images can't be read, and a run stops at more than "
            f"{max_unreadable:.0%}. Repair or remove them, or raise the dataset's `max_unreadable`."
        )


def _whole_heads(images: pd.DataFrame) -> Iterator[str]:
    """A cut-out ear is smallish and upright. What an image shows, only a network could tell."""
    width, height = images[["native_width", "native_height"]].to_numpy().T
    longer, shorter = np.maximum(width, height), np.minimum(width, height)
    is_camera_shape = np.isclose((longer / shorter)[:, None], _CAMERA_SHAPES, atol=0.01).any(axis=1)
    is_wide = (width > height) & (longer >= 256)
    is_uncropped = is_wide | (is_camera_shape & (longer >= 480)) | (longer >= 1000)
    if is_uncropped.mean() >= 0.25:
        yield (
            f"{is_uncropped.sum():,} images have the size and shape of uncropped photos. If they "
            "show whole heads, a study would recognise faces and hair: cut the ears out with the "
            "`locate` step, which `auricle init --locate` writes."
        )
