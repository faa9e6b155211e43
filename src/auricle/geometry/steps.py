"""Applying a condition's step. A picture that it can't handle passes through with a status."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from auricle.config.conditions import AnyCondition, Crop, Locate
from auricle.data.image_set import ImageSet, Row, rows_of, shard_of, write_image_set
from auricle.data.pictures import Pixels
from auricle.geometry.alignment import axis_angle, crop, mask_box, turn_and_crop
from auricle.geometry.annotation import Annotation
from auricle.geometry.boxes import EDGES


def apply_step(
    step: AnyCondition, pixels: Pixels, annotation: Annotation
) -> tuple[dict[str, Any], Pixels]:
    """What was done (`status`, and the `angle` turned anticlockwise), and the new picture."""
    facts, mask = annotation
    done = {"status": facts["status"], "angle": 0.0}
    if facts["status"] != "ok":
        return done, pixels
    if isinstance(step, Locate):
        return done, crop(pixels, [facts[edge] for edge in EDGES], step.margin)
    assert mask is not None
    if isinstance(step, Crop):
        return done, crop(pixels, mask_box(mask > 0), step.margin)
    angle = -axis_angle(mask > 0, step.chords)
    return done | {"angle": angle}, turn_and_crop(pixels, mask > 0, angle, step.margin, step.fill)


def transform_shard(
    step: AnyCondition,
    images: ImageSet,
    annotations: ImageSet,
    out: Path,
    shard: tuple[int, int] = (0, 1),
) -> ImageSet:
    """The manifest gains `step_status` and `step_angle`, which describe this last step."""
    rows = rows_of(shard_of(images.manifest, shard))
    facts = {row["id"]: row for row in rows_of(annotations.manifest)}

    def transformed() -> Iterator[tuple[Row, Pixels]]:
        for row in tqdm(rows, step.step.capitalize(), disable=None):
            annotation = Annotation(facts[row["id"]], annotations.pixels_or_none(row["id"]))
            done, pixels = apply_step(step, images[row["id"]], annotation)
            yield row | {f"step_{name}": value for name, value in done.items()}, pixels

    return write_image_set(out, transformed())
