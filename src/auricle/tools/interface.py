"""What a tool says about an image, and about a whole shard."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row, rows_of, shard_of, write_image_set
from auricle.progress import with_progress
from auricle.tools.masks import Mask, mask_status

_AT_ONCE = 32


class Annotation(NamedTuple):
    """What a tool says about one image."""

    attributes: dict[str, Any]  # a status and a confidence, and a side or a box's edges
    mask: Pixels | None = None  # 1 on what was found, at the image's size

    @property
    def found(self) -> Mask:
        """The mask as booleans, from a tool that makes masks."""
        assert self.mask is not None
        return self.mask > 0


# Takes some images' manifest rows and their pixels.
Annotator = Callable[[Sequence[Row], Sequence[Pixels]], list[Annotation]]


def mask_annotation(mask: Mask, confidence: float) -> Annotation:
    """The annotation for an ear mask, with a status that says whether it is plausible."""
    return Annotation(
        {"status": mask_status(mask), "confidence": confidence}, mask.astype(np.uint8)
    )


def singly(annotate: Callable[[Row, Pixels], Annotation]) -> Annotator:
    """Make an annotator of batches from a function of one image's row and pixels."""
    return lambda rows, images: list(map(annotate, rows, images))


def annotations_by_id(annotations: ImageSet) -> Callable[[str], Annotation]:
    """A function that looks up an image's stored annotation by its id."""
    attributes = {row["id"]: row for row in rows_of(annotations.manifest)}
    return lambda image_id: Annotation(attributes[image_id], annotations.pixels_or_none(image_id))


def recalled(annotations: ImageSet) -> Annotator:
    """Stands in for a tool whose annotations are in the store."""
    found = annotations_by_id(annotations)
    return singly(lambda row, _: found(row["id"]))


def annotate_shard(
    annotator: Annotator,
    images: ImageSet,
    out: Path,
    shard: tuple[int, int] = (0, 1),
    full_batches: bool = False,
) -> ImageSet:
    """Annotate one shard of an image set, and write the attributes and masks as a set in `out`."""
    rows = rows_of(shard_of(images.manifest, shard))

    def annotated() -> Iterator[tuple[Row, Pixels | None]]:
        for start in with_progress(range(0, len(rows), _AT_ONCE), "Annotating"):
            batch = rows[start : start + _AT_ONCE]
            # A network rounds differently in a smaller batch, which could move a mask's edge
            # whenever another image is added or removed.
            shown = batch + batch[-1:] * (_AT_ONCE - len(batch)) * full_batches
            annotations = annotator(shown, [images[row["id"]] for row in shown])[: len(batch)]
            for row, (attributes, mask) in zip(batch, annotations, strict=True):
                yield {"id": row["id"]} | attributes, mask

    return write_image_set(out, annotated())
