"""An image set: a manifest with its decoded pixels in a few large, memory-mapped files.

    manifest.parquet   a row for each image: its id, and whatever is known about it
    pixels.parquet     in the same order: the file, offset, shape and digest of its pixels
    pixels-N.bin       raw bytes

A tool's annotations are kept in the same way, with masks as their pixels or with none.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from auricle.data.decoding import Pixels
from auricle.files import link_or_copy

Row = Mapping[str, Any]
_PLACE_COLUMNS = ["file", "offset", "shape", "digest"]


class ImageSet:
    """The images in a folder of the store, looked up by id.

    `manifest` has a row for each. An image is height × width × 3 bytes in RGB, and a mask height ×
    width.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = pd.read_parquet(folder / "manifest.parquet")
        self._files: dict[str, Pixels] = {}

    def __len__(self) -> int:
        return len(self.manifest)

    def __getitem__(self, image_id: str) -> Pixels:
        """An image's pixels, read-only."""
        file, offset, shape = self._place_of[image_id]
        if file not in self._files:
            self._files[file] = np.memmap(self.folder / file, np.uint8, mode="r")
        return np.asarray(self._files[file][offset : offset + shape.prod()]).reshape(shape)

    def place(self, image_id: str) -> tuple[str, int, list[int]]:
        """The file, offset and shape of an image's bytes."""
        file, offset, shape = self._place_of[image_id]
        return str(self.folder / file), int(offset), shape.tolist()

    @property
    def ids(self) -> list[str]:
        return self.manifest["id"].tolist()

    def pixels_or_none(self, image_id: str) -> Pixels | None:
        """For annotations, which need not have a mask."""
        return self[image_id] if self._place_of[image_id].shape.prod() else None

    @cached_property
    def places(self) -> pd.DataFrame:
        return pd.read_parquet(self.folder / "pixels.parquet")

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any image's id, subject or pixels."""
        named = self.manifest.filter(["id", "subject"]).assign(digest=self.places["digest"])
        return hashlib.sha256(named.to_csv(lineterminator="\n").encode()).hexdigest()[:16]

    @cached_property
    def _place_of(self) -> dict[str, Any]:
        places = self.places[["file", "offset", "shape"]].itertuples(index=False)
        return dict(zip(self.ids, places, strict=True))


def pixel_digest(pixels: Pixels) -> str:
    """A checksum of an image's shape and pixels, which finds exact duplicates."""
    return hashlib.sha256(str(pixels.shape).encode() + pixels.tobytes()).hexdigest()[:32]


def write_image_set(folder: Path, images: Iterable[tuple[Row, Pixels | None]]) -> ImageSet:
    """Write images as they come, so that only one is in memory at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    rows, places = [], []
    with (folder / "pixels-0.bin").open("wb") as file:
        for row, pixels in images:
            pixels = np.empty(0, np.uint8) if pixels is None else pixels
            rows.append(row)
            places.append(("pixels-0.bin", file.tell(), pixels.shape, pixel_digest(pixels)))
            file.write(pixels.tobytes())
    manifest = pd.DataFrame(rows) if rows else pd.DataFrame({"id": []}, dtype=str)
    return _write_tables(folder, manifest, pd.DataFrame(places, columns=_PLACE_COLUMNS))


def join_shards(
    shards: Sequence[ImageSet], folder: Path, manifest: pd.DataFrame | None = None
) -> ImageSet:
    """Make one set of several without copying pixels. A `manifest` chooses and describes the
    images to keep."""
    folder.mkdir(parents=True, exist_ok=True)
    filled = [shard for shard in shards if len(shard)]
    tables = []
    for number, shard in enumerate(filled):
        link_or_copy(shard.folder / "pixels-0.bin", folder / f"pixels-{number}.bin")
        tables.append(shard.places.assign(file=f"pixels-{number}.bin").set_axis(shard.ids))
    if manifest is None:
        manifest = pd.concat([shard.manifest for shard in filled])
    return _write_tables(folder, manifest, pd.concat(tables).loc[manifest["id"]])


def link_images(sets: Sequence[ImageSet], manifest: pd.DataFrame, folder: Path) -> ImageSet:
    """A new set that shares its pixels with others. A row's `source` is the number of its set,
    and its `source_id` the id that it has there."""
    places = []
    for number, images in enumerate(sets):
        own = images.places.set_axis(images.ids).loc[
            manifest["source_id"][manifest["source"] == number]
        ]
        for file in own["file"].unique():
            link_or_copy(images.folder / file, folder / f"{number}-{file}")
        places.append(own.assign(file=f"{number}-" + own["file"]))
    manifest = manifest.sort_values("source", kind="stable").drop(columns=["source", "source_id"])
    return _write_tables(folder, manifest, pd.concat(places))


def copy_images(images: ImageSet, chosen: pd.DataFrame, folder: Path) -> ImageSet:
    """A new set of some rows of a set's manifest."""
    return write_image_set(folder, ((row, images[row["id"]]) for row in rows_of(chosen)))


def shard_of(table: pd.DataFrame, shard: tuple[int, int]) -> pd.DataFrame:
    """The rows of shard (number, count). Shards in order give the table back."""
    number, count = shard
    return table.iloc[len(table) * number // count : len(table) * (number + 1) // count]


def step_rows(images: ImageSet, shard: tuple[int, int]) -> list[dict[str, Any]]:
    """A shard's rows for the next step, without what the last one noted."""
    manifest = images.manifest
    return rows_of(shard_of(manifest.drop(columns=manifest.filter(regex="^step_").columns), shard))


def rows_of(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows as dictionaries. Unlike `iterrows`, it keeps each column's type."""
    return [dict(zip(table.columns, row, strict=True)) for row in table.itertuples(index=False)]


def _write_tables(folder: Path, manifest: pd.DataFrame, places: pd.DataFrame) -> ImageSet:
    manifest.to_parquet(folder / "manifest.parquet", index=False)
    places.to_parquet(folder / "pixels.parquet", index=False)
    return ImageSet(folder)
