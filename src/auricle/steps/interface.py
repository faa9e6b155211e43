"""What a step is, and applying one to a shard of images.

The module of a step has `load(step)`, which gives an `Apply`. A step that runs a network has
`load(step, model, device)`, where `model` is the folder of its weights.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row, pixel_digest, step_rows, write_image_set
from auricle.progress import with_progress
from auricle.tools.interface import annotations_by_id

# What a step did, with a `status`, and the new image. One that it can't handle stays as it was.
Outcome = tuple[dict[str, Any], Pixels]
# Takes an RGB image, and the annotation of each tool that the step reads.
Apply = Callable[..., Outcome]
# Among what a restoring step did: the mask that it filled, which no table can hold.
FILLED = "filled"


def transform_shard(
    apply: Apply,
    images: ImageSet,
    annotations: ImageSet | Sequence[ImageSet],
    out: Path,
    shard: tuple[int, int] = (0, 1),
) -> ImageSet:
    """Write a shard's new images. The manifest says what was done, in columns named `step_*`."""
    sets = [annotations] if isinstance(annotations, ImageSet) else annotations
    rows, lookups = step_rows(images, shard), [annotations_by_id(each) for each in sets]

    def transformed() -> Iterator[tuple[Row, Pixels]]:
        for row in with_progress(rows, "Applying"):
            done, pixels = apply(images[row["id"]], *(found(row["id"]) for found in lookups))
            done.pop(FILLED, None)
            yield row | {f"step_{name}": value for name, value in done.items()}, pixels

    return write_image_set(out, transformed())


def draws_for(pixels: Pixels, seed: int) -> np.random.Generator:
    """Random numbers that are the same for the same image, wherever and whenever it comes."""
    return np.random.default_rng([seed, int(pixel_digest(pixels), 16)])
