"""How many images each job works on, and how large they are."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from auricle.config.datasets import Selection
from auricle.config.schema import Config
from auricle.data.decoding import UnreadableImage, capped, read_image
from auricle.data.image_set import ImageSet
from auricle.data.ingest import table_of_files
from auricle.data.layouts.listing import root_of
from auricle.data.layouts.readers import read_layout
from auricle.errors import AuricleError
from auricle.files import is_in_place
from auricle.plan.jobs import Job
from auricle.plan.sources import raw
from auricle.plan.workload import Count, count_part, expected_subjects, stored_subjects

Source = Literal["store", "files", "synthetic", "published", "unknown"]

_SAMPLED = 48  # files that stand for a dataset's image sizes
_ASPECT = 0.7  # an ear's width over its height
_MEAN_PIXELS = {"earvn": 16_000}  # far below what `max_side` allows


class NotCounted(Exception):
    """A job's cost can't be told. The message says why, as a clause."""


@dataclass(frozen=True)
class Census:
    """What is known of a dataset before it is decoded."""

    source: Source
    subjects: Mapping[str, float]  # each one's number of images
    pixels: float  # of an average image once it is decoded
    files: tuple[Path, ...] = ()  # a few, if it is here and not yet in the store

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of an ear image with the average number of pixels."""
        height = math.sqrt(self.pixels / _ASPECT)
        return max(16, round(_ASPECT * height)), max(16, round(height))


class Sizes:
    """The sizes of a config's image sets. It only reads the store and the data."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.census = cache(self._census)
        self.count = cache(self._count)

    def census_of(self, job: Job) -> Census:
        """That of the dataset whose images a job works on."""
        origin = _origin(job)
        return self.census(min(origin.datasets))

    def _count(self, job: Job) -> Count:
        """The images of a job, or of all its shards together."""
        origin = _origin(job)
        for joined in (job for job in [origin, *origin.all_parents] if job.stage == "combine"):
            images, subjects = map(
                sum, zip(*map(self.count, joined.parents_as("parts")), strict=True)
            )
            return Count(min(images, origin.settings.get("count", images)), subjects)
        dataset = min(origin.datasets)
        if (census := self.census(dataset)).source == "unknown":
            raise NotCounted(f"the size of {dataset} is unknown")
        count = count_part(census.subjects, origin.settings.get("subjects", Selection()))
        if count is None and census.source == "published":
            raise NotCounted(f"the size of {origin.name} is unknown without the dataset")
        if count is None:
            raise AuricleError(f"No subject of {dataset} falls in {origin.name}. Check `parts`.")
        most = origin.settings.get("count", count.images)
        return Count(min(count.images, most), min(count.subjects, most))

    def _census(self, name: str) -> Census:
        dataset, stored = self._config.datasets[name], raw(self._config, name).path
        if (stored / "summary.json").exists():
            shapes = np.stack(ImageSet(stored).places["shape"].tolist())
            return Census("store", stored_subjects(stored), shapes[:, :2].prod(1).mean())
        if dataset.layout != "synthetic" and is_in_place(self._config.location(name)):
            return self._from_files(name)
        subjects, largest = expected_subjects(dataset), _ASPECT * dataset.max_side**2
        if subjects is None:
            return Census("unknown", {}, largest)
        if dataset.layout == "synthetic":
            return Census("synthetic", subjects, min(largest, math.prod(dataset.synthetic.size)))
        pixels = _MEAN_PIXELS.get(dataset.release_id or "", largest)
        return Census("published", subjects, min(largest, pixels))

    def _from_files(self, name: str) -> Census:
        dataset, location = self._config.datasets[name], self._config.location(name)
        listing = read_layout(dataset.layout, location, dataset.pattern, **dataset.subject_rules)
        files = table_of_files(listing, location, dataset.layout)
        files = files.groupby("subject").head(dataset.max_per_subject or len(files))
        pixels = {}
        for path in files["path"].sample(min(_SAMPLED, len(files)), random_state=0):
            try:
                image = read_image(file := root_of(location) / path)
            except UnreadableImage:
                continue  # a run drops it too
            pixels[file] = math.prod(capped(image, dataset.max_side).shape[:2])
        if not pixels:
            raise AuricleError(f"No image of {name} that was tried can be read. Check {location}.")
        mean = sum(pixels.values()) / len(pixels)
        return Census("files", Counter(files["subject"]), mean, tuple(pixels))


def _origin(job: Job) -> Job:
    """The job that chose the images which this one works on."""
    if job.stage in ("index", "decode", "clean", "members", "split", "sample", "combine"):
        return job
    for role in ("split", "members", "images", "shards", "samples", "embeddings"):
        if parents := job.parents_as(role):
            return _origin(parents[0])
    raise NotCounted("its number of images is unknown")
