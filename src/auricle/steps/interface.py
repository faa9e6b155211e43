"""Applying a condition's step. An image that it can't handle passes through with a status."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from auricle.config.conditions import Crop, GeometryStep, Locate
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row, step_rows, write_image_set
from auricle.steps.geometry import axis_angle, crop, mask_box, turn_and_crop
from auricle.tools.ears.boxes import EDGES
from auricle.tools.interface import Annotation, annotations_by_id

# A step, set up: takes an image and its tool's annotation, and gives what it did and the result.
Apply = Callable[[Pixels, Annotation], tuple[dict[str, Any], Pixels]]


def apply_step(
    step: GeometryStep, pixels: Pixels, annotation: Annotation
) -> tuple[dict[str, Any], Pixels]:
    """What was done (`status`, and the `angle` turned anticlockwise), and the new image."""
    attributes, mask = annotation
    done = {"status": attributes["status"], "angle": 0.0}
    if attributes["status"] != "ok":
        return done, pixels
    if isinstance(step, Locate):
        return done, crop(pixels, [attributes[edge] for edge in EDGES], step.margin)
    assert mask is not None
    if isinstance(step, Crop):
        return done, crop(pixels, mask_box(mask > 0), step.margin)
    angle = -axis_angle(mask > 0, step.chords)
    return done | {"angle": angle}, turn_and_crop(pixels, mask > 0, angle, step.margin, step.fill)


def transform_shard(
    apply: Apply,
    images: ImageSet,
    annotations: ImageSet,
    out: Path,
    shard: tuple[int, int] = (0, 1),
) -> ImageSet:
    """The manifest says what this last step did, in `step_status` and other such columns."""
    rows, found = step_rows(images, shard), annotations_by_id(annotations)

    def transformed() -> Iterator[tuple[Row, Pixels]]:
        for row in tqdm(rows, "Applying", disable=None):
            done, pixels = apply(images[row["id"]], found(row["id"]))
            yield row | {f"step_{name}": value for name, value in done.items()}, pixels

    return write_image_set(out, transformed())
