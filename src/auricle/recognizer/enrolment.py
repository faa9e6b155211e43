"""Making galleries with one model, changing their files, and opening them for a search."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.data.spelling import plain
from auricle.data.subject_ids import doubts_about, quoted
from auricle.errors import AuricleError
from auricle.metrics.cosines import unit_vectors
from auricle.recognizer.gallery import StoredGallery, editing, is_gallery_file, require_gallery
from auricle.recognizer.known_people import Gallery, KnownPeople
from auricle.recognizer.screening import Screening

Embed = Callable[[Sequence[Row], Sequence[Pixels]], tuple[NDArray[np.float32], list[Row]]]


class _Embedded(NamedTuple):
    gallery: StoredGallery
    images: list[dict[str, Any]]  # each one's `subject`, `path` and `quality`
    warnings: list[str]


class Enrolment:
    """The galleries of one model, which `checksum` stands for."""

    def __init__(self, embed: Embed, name: str, checksum: str, screening: Screening) -> None:
        self._embed, self._name, self._checksum = embed, name, checksum
        self._screening = screening
        self._opened: dict[tuple[int, ...], StoredGallery] = {}  # the latest file searched

    def to_search(self, given: Gallery) -> tuple[StoredGallery, list[str]]:
        """A gallery with its warnings. Images are embedded anew, since files may change."""
        file = Path(given).expanduser() if isinstance(given, str | PathLike) else None
        if file and not file.exists():
            raise AuricleError(
                f"{file} does not exist. Name a gallery from `auricle enrol`, a folder of images "
                "or a manifest."
            )
        if not (file and is_gallery_file(file)):
            gallery, _, warnings = self._embedded(KnownPeople(given), {}, keep_all=True)
            return gallery, warnings + _doubts(gallery, gallery)
        state = file.stat()
        version = state.st_dev, state.st_ino, state.st_size, state.st_ctime_ns
        if version not in self._opened:
            self._opened = {version: self._read(file)}
        if not len(gallery := self._opened[version]):
            raise AuricleError(f"{file} holds nobody. Add people with `auricle enrol`.")
        return gallery, []

    def update(
        self, file: Path, images: Gallery | None, remove: Sequence[Any], keep_all: bool
    ) -> dict[str, Any]:
        """Take people out of a gallery file, and then add these images."""
        if images is None:
            return remove_subjects(file, remove)
        if file.exists() or remove:  # before the work
            self._read(file).without(remove)
        ids = (people := KnownPeople(images)).stored_ids()
        new, enrolled, warnings = self._embedded(people, ids, keep_all)
        lacking = set(map(str, ids.values())) - set(map(str, new.subjects))
        if lost := sorted(lacking.intersection(plain(str(name)) for name in remove)):
            raise AuricleError(
                f"No new image of {quoted(lost)} can take the place of the old ones, so {file} is "
                "left as it is. Give better images, or only remove them."
            )
        with editing(file):
            before = self._read(file).without(remove) if file.exists() else None
            gallery = new if before is None else before.joined(new)
            gallery.write(file)
        warnings += _doubts(gallery, new)
        added = len(gallery) - len(before or ())
        return _counts(gallery) | {"added": added, "enrolled": enrolled, "warnings": warnings}

    def _read(self, file: Path) -> StoredGallery:
        if (gallery := StoredGallery.read(file)).model != self._checksum:
            raise AuricleError(
                f"{file} was enrolled with another model, {gallery.model_name}, and two models' "
                "embeddings can't be compared. Use that model's folder, or enrol the images again "
                "into a new file."
            )
        return gallery

    def _embedded(self, people: KnownPeople, ids: Mapping[Any, Any], keep_all: bool) -> _Embedded:
        """`ids` renames subjects. Unless `keep_all`, images that get no answer are left out."""
        kept, vectors, digests, warnings = [], [], [], list[str]()
        for rows, images in people.batches():
            embeddings, attributes = self._embed(rows, images)
            units = unit_vectors(embeddings)
            for row, pixels, vector, found in zip(rows, images, units, attributes, strict=True):
                path, subject = row.get("path"), ids.get(row["subject"], row["subject"])
                name = f"The gallery's {path}" if path else f"An image of {subject}"
                doubts = self._screening.doubts(name, vector, found)
                if doubts and not keep_all:
                    doubts[-1] += " It is left out, unless you add --keep-all."
                warnings += doubts
                if not doubts or (
                    keep_all and not self._screening.quality.refuses(found["quality"])
                ):
                    kept.append({"subject": subject, "path": path, "quality": found["quality"]})
                    vectors.append(vector)
                    digests.append(hashlib.sha256(pixels.tobytes()).digest()[:8])
        warnings += people.warnings
        if not kept:
            cause = warnings[0] if warnings else "The list of images is empty. Give at least one."
            raise AuricleError(f"No image is left for the gallery. {cause}")
        gallery = StoredGallery.of(
            self._checksum,
            self._name,
            [each["subject"] for each in kept],
            embeddings=np.array(vectors),
            quality=np.array([each["quality"] for each in kept], np.float32),
            digests=np.frombuffer(b"".join(digests), "<u8"),
        )
        wanted = {ids.get(name, name) for name in people.subjects}
        if lacking := sorted(map(str, wanted.difference(gallery.subjects))):
            warnings.append(f"No image of {quoted(lacking)} is left for the gallery.")
        return _Embedded(gallery, kept, warnings)


def remove_subjects(file: Path, subjects: Sequence[Any]) -> dict[str, Any]:
    """Rewrite a gallery file without these people. It needs no model."""
    require_gallery(file)  # before a lock is made beside a mistyped path
    with editing(file):
        gallery = StoredGallery.read(file).without(subjects)
        gallery.write(file)
    return _counts(gallery) | {"added": 0, "enrolled": [], "warnings": []}


def _doubts(gallery: StoredGallery, new: StoredGallery) -> list[str]:
    """Warnings of people who may be mixed up."""
    return doubts_about(map(str, gallery.subjects)) + [
        f"The subjects {quoted(group)} have the same image. Enrol it only for the one it shows."
        for group in gallery.sharing(new.digests)
    ]


def _counts(gallery: StoredGallery) -> dict[str, Any]:
    return {"subjects": len(gallery.subjects), "images": len(gallery)}
