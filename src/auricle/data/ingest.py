"""From a dataset's files to its `raw` image set: index, decode once, clean."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from auricle.config.releases import RELEASES
from auricle.data.decoding import MissingDecoder, Pixels, UnreadableImage, capped, read_image
from auricle.data.image_set import (
    ImageSet,
    Row,
    join_shards,
    pixel_digest,
    shard_of,
    write_image_set,
)
from auricle.data.layouts.listing import root_of
from auricle.data.layouts.readers import Listing, read_layout
from auricle.data.near_duplicates import largest_of_groups, near_duplicates, thumbnail
from auricle.data.spreadsheets import unguarded, write_csv
from auricle.data.subjects import subject_warnings
from auricle.errors import AuricleError
from auricle.files import write_json
from auricle.progress import with_progress
from auricle.store.checksums import record_sources

log = logging.getLogger(__name__)


def index_dataset(
    location: Path, out: Path, layout: str, pattern: str | None = None, **subject_rules: bool
) -> None:
    """List who is in which file. Writes files.parquet, skipped.parquet and sources.json."""
    listing = read_layout(layout, location, pattern, **subject_rules)
    files = table_of_files(listing, location, layout)
    out.mkdir(parents=True, exist_ok=True)
    files.to_parquet(out / "files.parquet", index=False)
    skipped = pd.DataFrame(listing.skipped, columns=["path", "reason"], dtype=str)
    skipped.to_parquet(out / "skipped.parquet", index=False)
    whole_folder = layout not in ("manifest", "synthetic")
    record = out / "sources.json"
    record_sources(root_of(location), listing.sources, record, whole_folder=whole_folder)
    log.info("Found %d images of %d subjects", len(files), files["subject"].nunique())


def table_of_files(listing: Listing, location: Path, layout: str) -> pd.DataFrame:
    """A row for each image, in the order of their ids, which are unique."""
    if not listing.images:
        stray = f" {listing.skipped[0]['path']} doesn't, for one." if listing.skipped else ""
        raise AuricleError(
            f"No image in {location} fits the {layout} layout.{stray} "
            "Check the dataset's `path` and `layout` against docs/datasets.md."
        )
    files = pd.DataFrame(listing.images).sort_values("id", kind="stable")
    # A second copy of a folder repeats ids. Cleaning will find which files really are copies.
    copy = files.groupby("id").cumcount()
    files["id"] = files["id"].mask(copy > 0, files["id"] + "#" + (copy + 1).astype(str))
    return files


def image_attributes(pixels: Pixels) -> dict[str, Any]:
    """The manifest's columns for an image that was decoded: its size and its digest."""
    height, width = pixels.shape[:2]
    digest = pixel_digest(pixels)
    return {"problem": "", "native_width": width, "native_height": height, "digest": digest}


def failure_attributes(error: UnreadableImage) -> dict[str, Any]:
    """The manifest's columns for a file that could not be decoded."""
    return {"problem": str(error), "native_width": 0, "native_height": 0, "digest": ""}


def decode_shard(
    index: Path,
    location: Path,
    out: Path,
    *,
    max_side: int,
    apply_exif: bool = True,
    max_per_subject: int | None = None,
    shard: tuple[int, int] = (0, 1),
) -> ImageSet:
    """Decode one shard of an index's files into an image set in `out`.

    Images are shrunk to at most `max_side` pixels. An unreadable file gets a row with its
    `problem`.
    """
    files = pd.read_parquet(index / "files.parquet")
    files = shard_of(files.groupby("subject").head(max_per_subject or len(files)), shard)
    root = root_of(location)

    def decoded() -> Iterator[tuple[Row, Pixels | None]]:
        for file in with_progress(list(files.itertuples()), "Decoding"):
            try:
                pixels = read_image(root / str(file.path), apply_exif=apply_exif)
            except MissingDecoder as error:
                # Dropping the file would leave it dropped after the decoder is installed.
                raise AuricleError(f"{root / str(file.path)} can't be read. {error}") from None
            except UnreadableImage as error:
                yield {"id": file.id, **failure_attributes(error)}, None
            else:
                yield {"id": file.id, **image_attributes(pixels)}, capped(pixels, max_side)

    return write_image_set(out, decoded())


def clean(
    index: Path,
    shards: Sequence[ImageSet],
    out: Path,
    *,
    release: str | None = None,
    max_unreadable: float = 1.0,
    drop_near_duplicates: bool = False,
) -> ImageSet:
    """Join the shards without unreadable files and duplicates. Writes dropped.csv, summary.json."""
    attributes = pd.concat([shard.manifest for shard in shards if len(shard)])
    files = pd.read_parquet(index / "files.parquet")
    skipped = pd.read_parquet(index / "skipped.parquet")
    kept, dropped = sort_out(files, attributes, skipped, max_unreadable)
    if drop_near_duplicates:
        copies = _near_copies(kept, shards)
        kept, dropped = kept.drop(copies.index), pd.concat([dropped, copies[dropped.columns]])
    images = join_shards(shards, out, kept)
    write_csv(dropped, out / "dropped.csv")
    warnings = [*cleaning_warnings(files, dropped, release), *subject_warnings(kept)]
    summary = {
        "files": len(files),
        "images": len(kept),
        "subjects": kept["subject"].nunique(),
        "dropped": len(dropped),
        "fingerprint": images.fingerprint,
        "warnings": warnings,
    }
    write_json(out / "summary.json", summary)
    log.info("Kept %d images and dropped %d, as dropped.csv lists", len(kept), len(dropped))
    for warning in warnings:
        log.warning(warning)
    return images


def read_dropped(cleaned: Path) -> pd.DataFrame:
    """The files that cleaning left out, with every cell as text."""
    return pd.read_csv(cleaned / "dropped.csv", dtype=str, keep_default_na=False).map(unguarded)


def sort_out(
    files: pd.DataFrame, attributes: pd.DataFrame, skipped: pd.DataFrame, max_unreadable: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The files to keep with their attributes, and all others with the reason to drop them."""
    files = files.merge(attributes, on="id", suffixes=("_given", ""))
    unreadable, readable = files[files["problem"] != ""], files[files["problem"] == ""]
    if readable.empty or len(unreadable) > max_unreadable * len(files):
        examples = "".join(f"\n  {f.path}: {f.problem}" for f in unreadable.head().itertuples())
        remedy = (
            "Check the dataset's paths and files."
            if readable.empty
            else "Repair or remove them, or raise the dataset's `max_unreadable`."
        )
        raise AuricleError(
            f"{len(unreadable)} of {len(files)} images can't be read, such as:{examples}\n" + remedy
        )
    duplicates = _duplicates(readable)
    explained = unreadable.assign(reason="unreadable: " + unreadable["problem"])
    dropped = pd.concat([skipped, explained, duplicates])
    dropped = dropped.reindex(columns=["id", "path", "subject", "reason", "two_subjects"])
    dropped["two_subjects"] = dropped["two_subjects"].eq(True)
    return readable.drop(duplicates.index).drop(columns="problem"), dropped


def _duplicates(files: pd.DataFrame) -> pd.DataFrame:
    """Every copy but the first of each image, with the reason to drop it."""
    first = files.groupby("digest")[["id", "subject"]].transform("first")
    return _as_copies_of(first, files, "duplicate")[files["digest"].duplicated()]


def _near_copies(files: pd.DataFrame, shards: Sequence[ImageSet]) -> pd.DataFrame:
    """All but the largest image of each group of near-duplicates, with the reason to drop it."""
    shard_with = {image_id: shard for shard in shards for image_id in shard.ids}
    groups = near_duplicates(files, (thumbnail(shard_with[each][each]) for each in files["id"]))
    largest = largest_of_groups(groups)
    return _as_copies_of(largest, groups, "near-duplicate")[groups["id"] != largest["id"]]


def _as_copies_of(originals: pd.DataFrame, files: pd.DataFrame, kind: str) -> pd.DataFrame:
    two_subjects = files["subject"] != originals["subject"]
    owner = (", which is under subject " + originals["subject"]).where(two_subjects, "")
    return files.assign(reason=f"{kind} of " + originals["id"] + owner, two_subjects=two_subjects)


def cleaning_warnings(
    files: pd.DataFrame, dropped: pd.DataFrame, release: str | None
) -> Iterator[str]:
    """Warn of images under two subjects, and of counts that differ from the published ones."""
    for copy in dropped[dropped["two_subjects"]].itertuples():
        yield (
            f"One image lies under two subjects: {copy.id} (subject {copy.subject}) is a "
            f"{copy.reason}. Only the latter is kept; check whose it is."
        )
    if release:
        published, subjects = RELEASES[release], files["subject"].nunique()
        if (len(files), subjects) != (published.images, published.subjects):
            yield (
                f"This copy has {len(files):,} images of {subjects:,} subjects, but "
                f"{published.title} was published with {published.images:,} of "
                f"{published.subjects:,}."
            )
