"""Passing a shard to a user's step, which may run in any environment, and taking it back."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from auricle.config.conditions import OwnStep
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row, step_rows, write_image_set
from auricle.files import read_json, write_json
from auricle.user_code import HANDOVER, PIXELS, SHAPES


def hand_over(
    step: OwnStep,
    images: ImageSet,
    masks: Mapping[str, ImageSet],
    out: Path,
    shard: tuple[int, int] = (0, 1),
) -> None:
    """Write a file that tells a user's step where a shard's pixels and masks lie."""
    places = [
        {
            "id": row["id"],
            "place": images.place(row["id"]),
            "masks": {name: found.place(row["id"]) for name, found in masks.items()},
        }
        for row in step_rows(images, shard)
    ]
    write_json(out / HANDOVER, {"step": step.step, "options": step.options, "pictures": places})


def take_back(
    images: ImageSet, answers: Path, out: Path, shard: tuple[int, int] = (0, 1)
) -> ImageSet:
    """Make an image set of what a user's step wrote to the folder `answers`."""

    def results() -> Iterator[tuple[Row, Pixels]]:
        with (answers / PIXELS).open("rb") as file:
            for row, shape in zip(
                step_rows(images, shard), read_json(answers / SHAPES), strict=True
            ):
                if shape is None:
                    yield row | {"step_status": "declined"}, images[row["id"]]
                else:
                    pixels = np.fromfile(file, np.uint8, int(np.prod(shape))).reshape(shape)
                    yield row | {"step_status": "ok"}, pixels

    return write_image_set(out, results())
