"""What the detector and the fast masker learn from: a teacher's annotations, and composites."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from auricle.config.accessory_tools import (
    BoxFilter,
    Learner,
)
from auricle.config.tools import GivenTool, ToolSettings
from auricle.data.decoding import Pixels, capped, resize
from auricle.data.image_set import ImageSet, rows_of
from auricle.errors import AuricleError
from auricle.tools.accessories.annotations import candidates, unoccluded_ids
from auricle.tools.accessories.composites import add_accessory
from auricle.tools.masks import Mask, resized

log = logging.getLogger(__name__)

_UNOCCLUDED_SHARE = 0.25  # of the composites
_SECOND_PIECE_SHARE = 0.15
_VISIBLE = 18  # grey levels; a fainter piece would teach guessing
_REAL_SHARE = 0.25  # the teacher's annotations are repeated until they make this much beside them


class TrainingSample(NamedTuple):
    """One image to train an accessory tool on, with its target mask and boxes."""

    pixels: Pixels
    mask: Mask | None  # None from a teacher of boxes
    boxes: np.ndarray  # rows of left, top, right and bottom, in shares of the image


@dataclass(frozen=True)
class TeacherData:
    """Samples of images, each with a tool, its annotations and, for composites, ear masks.

    The first tool is the teacher. Any other only picks unoccluded images.
    """

    finders: Sequence[ToolSettings]
    samples: Sequence[ImageSet]
    labels: Sequence[ImageSet]
    ears: Sequence[ImageSet]

    @property
    def fingerprints(self) -> list[str]:
        return [each.fingerprint for each in [*self.samples, *self.labels, *self.ears]]


def gather_samples(
    tool: Learner, teacher_data: TeacherData, canvas: tuple[int, int]
) -> tuple[list[TrainingSample], dict[str, int]]:
    """The training samples, and a count of each sort. What the teacher is unsure of is left out."""
    occluded, unoccluded, backgrounds = [], [], []
    labelled: set[str] = set()  # the teacher comes first, and its word stands
    for number, finder in enumerate(teacher_data.finders):
        images, labels = teacher_data.samples[number], teacher_data.labels[number]
        ears = teacher_data.ears[number] if teacher_data.ears else None
        placeable = set(ears.manifest.query("status == 'ok'")["id"]) if ears else set()
        trusted = _trusted_unoccluded(images, labels, finder)
        fresh = images.manifest["id"][~images.places["digest"].isin(labelled)]
        labelled.update(images.places["digest"])
        for attributes in rows_of(labels.manifest[labels.manifest["id"].isin(fresh)]):
            pixels = capped(images[attributes["id"]], round(1.25 * max(canvas)))
            if attributes["id"] in trusted:
                unoccluded.append(_sample(pixels, []))
                if ears and attributes["id"] in placeable:
                    backgrounds.append((pixels, resized(ears[attributes["id"]] > 0, pixels.shape)))
            elif finder != teacher_data.finders[0]:
                continue
            elif isinstance(finder, BoxFilter):
                boxes = candidates(attributes, finder)
                if len(sure := boxes[boxes[:, 4] >= tool.min_confidence, :4]):
                    occluded.append(TrainingSample(pixels, None, sure))
            elif (
                attributes["status"] == "found" and attributes["confidence"] >= tool.min_confidence
            ):
                occluded.append(
                    _sample(pixels, [resized(labels[attributes["id"]] > 0, pixels.shape)])
                )
    counts = {
        "offered": len(labelled),
        "adorned": len(occluded),
        "bare": len(unoccluded),
    }
    if not (backgrounds if tool.composites else occluded):
        raise AuricleError(
            f"Of {counts['offered']} images, the teacher finds {len(occluded)} with an accessory "
            f"and {len(unoccluded)} unoccluded, of which {len(backgrounds)} have a usable ear "
            "mask. That leaves nothing to learn. Check the teacher, or raise `pictures`."
        )
    log.info("Learning from %s, and %d composites", counts, tool.composites)
    made = list(_composites(backgrounds, tool.composites, np.random.default_rng(tool.seed)))
    repeats = max(1, round(_REAL_SHARE * len(made) / max(1, len(occluded))))
    return occluded * repeats + unoccluded + made, counts | {"composites": len(made)}


def _trusted_unoccluded(images: ImageSet, labels: ImageSet, teacher: ToolSettings) -> set[str]:
    """A network overlooks accessories mostly on people who wear some, and each one that passes
    for unoccluded teaches overlooking. So only the half of the people with the fewest accessories
    is trusted."""
    manifest = images.manifest
    is_unoccluded = manifest["id"].isin(unoccluded_ids(images, labels, teacher))
    if not isinstance(teacher, GivenTool):
        share = is_unoccluded.groupby(manifest["subject"]).transform("mean")
        is_unoccluded &= share >= share.median()
    return set(manifest["id"][is_unoccluded])


def _composites(
    backgrounds: Sequence[tuple[Pixels, Mask]], count: int, rng: Generator
) -> Iterator[TrainingSample]:
    for number in range(count):
        pixels, ear = backgrounds[number % len(backgrounds)]
        masks = []
        for _ in range(
            (rng.random() > _UNOCCLUDED_SHARE) * (1 + (rng.random() < _SECOND_PIECE_SHARE))
        ):
            drawn, mask = add_accessory(pixels, ear, rng)
            if mask.any() and cv2.absdiff(drawn, pixels)[mask].mean() >= _VISIBLE:
                pixels = drawn
                masks.append(mask)
        yield _sample(_worn(pixels, rng), masks)


def _worn(pixels: Pixels, rng: Generator) -> Pixels:
    """Resampled and compressed as a whole, so that no seam gives a composite away."""
    size = np.array(pixels.shape[1::-1])
    width, height = np.ceil(size * rng.uniform(0.55, 1)).astype(int).tolist()
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 98))]
    _, encoded = cv2.imencode(".jpg", resize(pixels, (width, height))[..., ::-1], quality)
    return resize(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)), pixels.shape[1::-1])


def _sample(pixels: Pixels, pieces: Sequence[Mask]) -> TrainingSample:
    union, boxes = np.zeros(pixels.shape[:2], bool), []
    for piece in filter(np.any, pieces):
        union |= piece
        left, top, width, height = cv2.boundingRect(piece.astype(np.uint8))
        boxes.append([left, top, left + width, top + height])
    return TrainingSample(pixels, union, np.reshape(boxes, (-1, 4)) / np.tile(union.shape[::-1], 2))
