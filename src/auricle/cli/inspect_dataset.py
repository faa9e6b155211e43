"""What a run would find in a dataset, worked out without writing anything."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from auricle.cli.layout_warnings import other_readings
from auricle.config.datasets import Dataset
from auricle.data.decoding import UnreadableImage, capped, read_image
from auricle.data.given_split import split_warnings
from auricle.data.ingest import (
    cleaning_warnings,
    failure_attributes,
    image_attributes,
    sort_out,
    table_of_files,
)
from auricle.data.layouts.detection import detect_layout
from auricle.data.layouts.listing import list_images, root_of
from auricle.data.layouts.readers import Listing, read_layout, with_subject_rules
from auricle.data.near_duplicates import joining_subjects, near_duplicates, thumbnail
from auricle.data.subject_ids import by_flag, seem_to_name_sides
from auricle.data.subjects import subject_warnings, why_no_study
from auricle.data.uncropped import looks_uncropped
from auricle.hardware import usable_cores

_MAX_THREADS = 8  # each holds an image at its full size


@dataclass(frozen=True)
class Inspection:
    """What a dataset holds: the images that a run would keep or drop, and warnings."""

    dataset: Dataset
    location: Path  # the folder or manifest that is read
    images: pd.DataFrame  # those that a run would keep
    dropped: pd.DataFrame
    warnings: list[str]
    near_duplicates: list[list[str]] = field(default_factory=list)  # groups of paths

    def summary(self) -> dict[str, Any]:
        sides = self.images.get("side", pd.Series(index=self.images.index, dtype=str))
        return {
            "path": str(self.location),
            "layout": self.dataset.layout,
            "pattern": self.dataset.pattern,
            "side_in_subject": bool(self.dataset.side_in_subject),
            "merge_spellings": bool(self.dataset.merge_spellings),
            "images": len(self.images),
            "subjects": self.images["subject"].nunique(),
            "sides": sides.fillna("unknown").value_counts().sort_index().to_dict(),
            "skipped": self.dropped[["path", "reason"]].to_dict("records"),
            "near_duplicates": self.near_duplicates,
            "warnings": self.warnings,
        }


def inspect_dataset(
    data: Path,
    layout: str | None = None,
    pattern: str | None = None,
    *,
    locating: bool = False,
    side_in_subject: bool | None = None,
    merge_spellings: bool = False,
    random_split: bool = False,
) -> Inspection:
    """Find what a run would keep of a dataset.

    It decodes every image, as only that shows which are damaged or repeated.
    `side_in_subject` is guessed if it is None.
    """
    dataset = detect_layout(data, layout, pattern)
    location = dataset.path or data
    as_written = read_layout(dataset.layout, location, dataset.pattern)
    if side_in_subject is None and seem_to_name_sides(as_written.images):
        side_in_subject = True
    rules = {"side_in_subject": side_in_subject, "merge_spellings": merge_spellings or None}
    dataset = dataset.model_copy(update=rules)
    listing = with_subject_rules(as_written, **dataset.subject_rules)
    files = table_of_files(listing, location, dataset.layout)
    attributes = _examine(files, root_of(location), dataset)
    thumbnails = dict(zip(attributes["id"], attributes.pop("thumbnail"), strict=True))
    skipped = pd.DataFrame(listing.skipped, columns=["path", "reason"], dtype=str)
    images, dropped = sort_out(files, attributes, skipped, max_unreadable=1)
    groups = near_duplicates(
        images[["path", "subject"]], (thumbnails[each] for each in images["id"])
    )

    warnings = list(filter(None, [why_no_study(images)]))
    warnings += other_readings(dataset, as_written, is_guessed=not pattern)
    warnings += split_warnings(images, is_used=not random_split)
    if location != data:
        warnings += _unlisted_images(listing, location)
    warnings += _too_many_unreadable(attributes, dataset.max_unreadable)
    warnings += cleaning_warnings(files, dropped, dataset.release_id)
    warnings += subject_warnings(images, by_flag)
    warnings += _near_duplicate_warnings(groups)
    if not dataset.published and not locating:
        warnings += _whole_heads(images)
    paths = [group["path"].tolist() for _, group in groups.groupby("group", sort=False)]
    return Inspection(dataset, location, images, dropped, warnings, paths)


def _examine(files: pd.DataFrame, root: Path, dataset: Dataset) -> pd.DataFrame:
    def examine(path: str) -> dict[str, Any]:
        try:
            pixels = read_image(root / path, apply_exif=dataset.applies_exif)
        except UnreadableImage as error:
            return failure_attributes(error) | {"thumbnail": None}
        return image_attributes(pixels) | {"thumbnail": thumbnail(capped(pixels, dataset.max_side))}

    with ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS)) as pool:
        found = pool.map(examine, files["path"])
        attributes = list(tqdm(found, "Reading", len(files), leave=False, disable=None))
    return pd.DataFrame(attributes).assign(id=files["id"].tolist())


def _near_duplicate_warnings(groups: pd.DataFrame) -> Iterator[str]:
    if len(groups):
        yield (
            f"{len(groups):,} images are near-duplicates of others, which flatters a model that "
            "trains on one and is tested on another. A run's figures leave such test images "
            "out, and a dataset's `drop_near_duplicates: true` keeps one of each group."
        )
    if joining := joining_subjects(groups):
        shared = groups[groups.groupby("group")["subject"].transform("nunique") > 1]
        example = shared[shared["group"] == shared["group"].iloc[0]].drop_duplicates("subject")
        yield (
            f"Near-duplicates lie under two subjects in {joining:,} of the groups, such as "
            f"{' and '.join(example['path'][:2])}. Check whose they are."
        )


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
    is_uncropped = looks_uncropped(images["native_width"], images["native_height"])
    if is_uncropped.mean() >= 0.25:
        yield (
            f"{is_uncropped.sum():,} images have the size and shape of uncropped photos. If they "
            "show whole heads, a study would recognise faces and hair: cut the ears out with the "
            "`locate` step, which `auricle init --locate` writes."
        )
