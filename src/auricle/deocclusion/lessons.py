"""What the detector and the fast masker learn from: a teacher's findings, and composites."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from auricle.config.accessory_tools import (
    BoxFilter,
    GivenAccessoryBoxes,
    GivenAccessoryMasks,
    Learner,
)
from auricle.config.tools import ToolSettings
from auricle.data.image_set import ImageSet, rows_of
from auricle.data.pictures import Pixels, capped, resize
from auricle.deocclusion.composites import adorn
from auricle.deocclusion.findings import bare_ids, candidates
from auricle.errors import AuricleError
from auricle.geometry.masks import Mask, resized

log = logging.getLogger(__name__)

_BARE_SHARE = 0.25  # of the composites
_SECOND_PIECE_SHARE = 0.15
_VISIBLE = 18  # grey levels; a fainter piece would teach guessing
_REAL_SHARE = 0.25  # the teacher's findings are repeated until they make this much beside them


class Lesson(NamedTuple):
    pixels: Pixels
    mask: Mask | None  # None from a teacher of boxes
    boxes: np.ndarray  # rows of left, top, right and bottom, in shares of the picture


@dataclass(frozen=True)
class Material:
    """Samples of pictures, each with a tool, its findings and, for composites, ear masks.

    The first tool is the teacher. Any other only picks bare pictures.
    """

    finders: Sequence[ToolSettings]
    samples: Sequence[ImageSet]
    labels: Sequence[ImageSet]
    ears: Sequence[ImageSet]

    @property
    def fingerprints(self) -> list[str]:
        return [each.fingerprint for each in [*self.samples, *self.labels, *self.ears]]


def gather_lessons(
    tool: Learner, material: Material, canvas: tuple[int, int]
) -> tuple[list[Lesson], dict[str, int]]:
    """The lessons, and a count of each sort. What the teacher is unsure of is left out."""
    adorned, bare, backgrounds = [], [], []
    judged: set[str] = set()  # the teacher comes first, and its word stands
    for number, finder in enumerate(material.finders):
        images, labels = material.samples[number], material.labels[number]
        ears = material.ears[number] if material.ears else None
        placeable = set(ears.manifest.query("status == 'ok'")["id"]) if ears else set()
        trusted = _trusted_bare(images, labels, finder)
        fresh = images.manifest["id"][~images.places["digest"].isin(judged)]
        judged.update(images.places["digest"])
        for facts in rows_of(labels.manifest[labels.manifest["id"].isin(fresh)]):
            pixels = capped(images[facts["id"]], round(1.25 * max(canvas)))
            if facts["id"] in trusted:
                bare.append(_lesson(pixels, []))
                if ears and facts["id"] in placeable:
                    backgrounds.append((pixels, resized(ears[facts["id"]] > 0, pixels.shape)))
            elif finder != material.finders[0]:
                continue
            elif isinstance(finder, BoxFilter):
                boxes = candidates(facts, finder)
                if len(sure := boxes[boxes[:, 4] >= tool.min_confidence, :4]):
                    adorned.append(Lesson(pixels, None, sure))
            elif facts["status"] == "found" and facts["confidence"] >= tool.min_confidence:
                adorned.append(_lesson(pixels, [resized(labels[facts["id"]] > 0, pixels.shape)]))
    counts = {
        "offered": len(judged),
        "adorned": len(adorned),
        "bare": len(bare),
    }
    if not (backgrounds if tool.composites else adorned):
        raise AuricleError(
            f"Of {counts['offered']} pictures, the teacher finds {len(adorned)} with an accessory "
            f"and {len(bare)} bare, of which {len(backgrounds)} have a usable ear mask. That "
            "leaves nothing to learn. Check the teacher, or raise `pictures`."
        )
    log.info("Learning from %s, and %d composites", counts, tool.composites)
    made = list(_composites(backgrounds, tool.composites, np.random.default_rng(tool.seed)))
    repeats = max(1, round(_REAL_SHARE * len(made) / max(1, len(adorned))))
    return adorned * repeats + bare + made, counts | {"composites": len(made)}


def _trusted_bare(images: ImageSet, labels: ImageSet, teacher: ToolSettings) -> set[str]:
    """A network overlooks accessories mostly on people who wear some, and each one that passes
    for bare teaches overlooking. So only the barer half of the people is trusted."""
    manifest = images.manifest
    is_bare = manifest["id"].isin(bare_ids(images, labels, teacher))
    if not isinstance(teacher, GivenAccessoryBoxes | GivenAccessoryMasks):
        share = is_bare.groupby(manifest["subject"]).transform("mean")
        is_bare &= share >= share.median()
    return set(manifest["id"][is_bare])


def _composites(
    backgrounds: Sequence[tuple[Pixels, Mask]], count: int, rng: Generator
) -> Iterator[Lesson]:
    for number in range(count):
        pixels, ear = backgrounds[number % len(backgrounds)]
        masks = []
        for _ in range((rng.random() > _BARE_SHARE) * (1 + (rng.random() < _SECOND_PIECE_SHARE))):
            drawn, mask = adorn(pixels, ear, rng)
            if mask.any() and cv2.absdiff(drawn, pixels)[mask].mean() >= _VISIBLE:
                pixels = drawn
                masks.append(mask)
        yield _lesson(_worn(pixels, rng), masks)


def _worn(pixels: Pixels, rng: Generator) -> Pixels:
    """Resampled and compressed as a whole, so that no seam gives a composite away."""
    size = np.array(pixels.shape[1::-1])
    width, height = np.ceil(size * rng.uniform(0.55, 1)).astype(int).tolist()
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 98))]
    _, encoded = cv2.imencode(".jpg", resize(pixels, (width, height))[..., ::-1], quality)
    return resize(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)), pixels.shape[1::-1])


def _lesson(pixels: Pixels, pieces: Sequence[Mask]) -> Lesson:
    union, boxes = np.zeros(pixels.shape[:2], bool), []
    for piece in filter(np.any, pieces):
        union |= piece
        left, top, width, height = cv2.boundingRect(piece.astype(np.uint8))
        boxes.append([left, top, left + width, top + height])
    return Lesson(pixels, union, np.reshape(boxes, (-1, 4)) / np.tile(union.shape[::-1], 2))
