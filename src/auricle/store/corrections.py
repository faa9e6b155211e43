"""Whether the corrections to a stage leave a job of the store's first layout as it is.

Most datasets hold only ordinary images, and their finished runs should have nothing to redo.
"""

from pathlib import Path

import pandas as pd
from PIL import Image

from auricle.config.model_names import family_of
from auricle.data.decoding import UnreadableImage, read_image
from auricle.data.image_formats import is_image, open_image
from auricle.data.image_set import ImageSet, pixel_digest
from auricle.data.ingest import read_dropped, table_of_files
from auricle.data.layouts.listing import root_of
from auricle.data.layouts.readers import read_layout
from auricle.errors import AuricleError
from auricle.plan.jobs import Job, lineage
from auricle.plan.typed_jobs import FilesJob, WatchJob
from auricle.store.checksums import recorded_checksums
from auricle.store.watching import files_of


def is_unaffected(job: Job, stage: str) -> bool:
    """Whether the corrected `stage`, its own or its shards', would give what the job holds."""
    try:
        if stage == "index":
            return _lists_the_same(job)
        if stage == "verify":
            return False
        if stage == "gradcam":
            fitted = job.parents_as("fitted")[0].settings
            is_foreign = family_of(fitted["model"]) in ("timm", "own")
            return fitted["recipe"].strategy == "probe" or not is_foreign
        if stage == "decode":
            return _decodes_the_same(job)
        return all(_is_ordinary(file) for file in _source_files(job) if is_image(file))
    except (AuricleError, OSError, ValueError, KeyError):  # the run will name the cause
        return False


def _lists_the_same(index: Job) -> bool:
    assert isinstance(index, FilesJob)
    layout = index.settings["layout"]
    listing = read_layout(layout, index.location, index.settings["pattern"])
    now = table_of_files(listing, index.location, layout)
    return now.to_csv(index=False) == pd.read_parquet(index.path / "files.parquet").to_csv(
        index=False
    )


def _decodes_the_same(clean: Job) -> bool:
    shard = clean.parents_as("shards")[0]
    assert isinstance(shard, FilesJob)
    root, apply_exif = root_of(shard.location), shard.settings["apply_exif"]

    def digest(path: str) -> str | None:
        try:
            return pixel_digest(read_image(root / path, apply_exif=apply_exif))
        except UnreadableImage:
            return None

    manifest = ImageSet(clean.path).manifest
    kept = zip(manifest["path"], manifest["digest"], strict=True)
    dropped = read_dropped(clean.path)
    unreadable = dropped["path"][dropped["reason"].str.startswith("unreadable")]
    copies = dropped["path"][dropped["reason"].str.startswith("duplicate")]
    digests = set(manifest["digest"])
    return (
        all(_is_ordinary(root / path) or digest(path) == before for path, before in kept)
        and all(_is_ordinary(root / path) or digest(path) in digests for path in copies)
        and not any(map(digest, unreadable))
    )


def _source_files(job: Job) -> list[Path]:
    files = []
    for each in lineage([job]):
        if isinstance(each, WatchJob):
            files += files_of(each.files)
        elif each.stage == "index" and isinstance(each, FilesJob):
            names = recorded_checksums(each.path / "sources.json")
            files += [root_of(each.location) / name for name in names]
    return files


def _is_ordinary(file: Path) -> bool:
    """Whether its header says that it is an opaque JPEG, PNG or BMP of 8 bits."""
    try:
        with open_image(file, formats=["JPEG", "PNG", "BMP"]) as image:
            return not image.has_transparency_data and ";16" not in str(image.tile[0].args)
    except (OSError, ValueError, IndexError, Image.DecompressionBombError):
        return False
