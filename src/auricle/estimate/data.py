"""Measuring the work that needs no network: drawing, decoding, placing and scoring."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from auricle.config.datasets import Synthesis
from auricle.data.decoding import capped, read_image, resize
from auricle.data.image_set import pixel_digest, write_image_set
from auricle.data.synthetic.dataset import write_dataset
from auricle.estimate import stand_ins
from auricle.estimate.rig import Rig
from auricle.models.preprocessing import pixel_statistics
from auricle.plan.workload import Count
from auricle.store.cleaning import size_of
from auricle.studies.verification import write_verification

_MOST_SCORED = 4000


def measure_drawing(rig: Rig, settings: Synthesis) -> tuple[float, float]:
    """Seconds and bytes of one synthetic image with its masks."""
    few = settings.model_copy(update={"subjects": 1, "pictures": min(4, settings.pictures)})
    with TemporaryDirectory(dir=rig.scratch) as scratch:
        seconds = rig.seconds(lambda: write_dataset(few, Path(scratch)))
        return seconds / few.pictures, size_of(Path(scratch)) / few.pictures


def measure_decoding(
    rig: Rig, files: tuple[Path, ...], size: tuple[int, int], max_side: int
) -> float:
    """Seconds to decode and store one of these files, or without any, a JPEG of this size."""
    with TemporaryDirectory(dir=rig.scratch) as scratch:
        if not files:
            Image.fromarray(stand_ins.ear(size)[0]).save(file := Path(scratch, "ear.jpg"))
            files = (file,) * 32
        decoded = (
            ({"id": pixel_digest(pixels)}, capped(pixels, max_side))
            for pixels in map(read_image, files)
        )
        tables = min(rig.seconds(lambda: write_image_set(Path(scratch), [])) for _ in range(2))
        seconds = rig.seconds(lambda: write_image_set(Path(scratch), decoded))
        return max(0.0, seconds - tables) / len(files)


def measure_placing(rig: Rig, size: tuple[int, int]) -> float:
    """Seconds to read an image of this size once and bring it to a network's."""
    pixels, _ = stand_ins.ear(size)

    def place(count: int) -> None:
        pixel_statistics([resize(pixels, (112, 112)) for _ in range(count)])

    return rig.per_image(place)


def measure_scoring(
    rig: Rig, count: Count, width: int, protocol: str, breakdowns: int
) -> tuple[float, int]:
    """Seconds and bytes of scoring all pairs. Large sets are scaled from two smaller ones."""

    def score(images: int) -> tuple[float, int]:
        subjects = max(2, min(count.subjects, images // 4))
        members = stand_ins.manifest(images, subjects)
        groups = {f"group{n}": members["subject"].astype(int) % 2 for n in range(breakdowns)}
        rng = np.random.default_rng(0)
        people = rng.standard_normal((subjects, width), np.float32)[np.arange(images) % subjects]
        embeddings = 0.3 * people + rng.standard_normal((images, width), np.float32)
        with TemporaryDirectory(dir=rig.scratch) as scratch:
            seconds = rig.seconds(
                lambda: write_verification(
                    embeddings,
                    members.assign(**groups),
                    Path(scratch),
                    protocol=protocol,
                    breakdowns=list(groups),
                    threads=min(2, rig.threads),
                )
            )
            return seconds, size_of(Path(scratch))

    if count.images <= _MOST_SCORED:
        return score(max(8, count.images))
    (small, _), (large, saved) = score(_MOST_SCORED // 2), score(_MOST_SCORED)
    pairs = max(0.0, large - small) * 4 / 3  # the part of `large` that is quadratic
    return large + pairs * ((count.images / _MOST_SCORED) ** 2 - 1), saved
