"""Making galleries with one model, changing their files, and opening them for a search."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.data.subject_ids import doubts_about
from auricle.errors import AuricleError
from auricle.metrics.cosines import unit_vectors
from auricle.recognizer.gallery import StoredGallery, editing, is_gallery_file
from auricle.recognizer.inputs import AT_ONCE, ImageInput, as_pixels, files_of_subjects, several
from auricle.recognizer.quality import QualityBar

Gallery = str | PathLike[str] | Mapping[str, ImageInput | Sequence[ImageInput]]
Embed = Callable[[Sequence[Row], Sequence[Pixels]], tuple[NDArray[np.float32], list[Row]]]


class _Embedded(NamedTuple):
    gallery: StoredGallery
    images: list[dict[str, Any]]  # each one's `subject`, `path` and `quality`
    warnings: list[str]


class Enrolment:
    """The galleries of one model, which `checksum` stands for."""

    def __init__(
        self, embed: Embed, name: str, checksum: Callable[[], str], bar: QualityBar
    ) -> None:
        self._embed, self._name, self._checksum, self._bar = embed, name, checksum, bar
        self._opened: dict[tuple[int, ...], StoredGallery] = {}  # the latest file searched

    def to_search(self, given: Gallery) -> tuple[StoredGallery, list[str]]:
        """A gallery with its warnings. Images are embedded anew, since files may change."""
        if isinstance(given, Mapping) or not is_gallery_file(file := Path(given).expanduser()):
            gallery, _, warnings = self._embedded(given, checksum="")
            return gallery, warnings + doubts_about(map(str, gallery.subjects))
        state = file.stat()
        version = state.st_dev, state.st_ino, state.st_size, state.st_ctime_ns
        if version not in self._opened:
            self._opened = {version: self._read(file)}
        if not len(gallery := self._opened[version]):
            raise AuricleError(f"{file} holds nobody. Add people with `auricle enrol`.")
        return gallery, []

    def update(self, file: Path, images: Gallery | None, remove: Sequence[Any]) -> dict[str, Any]:
        """Take people out of a gallery file, and then add these images."""
        if images is None:
            return remove_subjects(file, remove)
        if file.exists() or remove:  # before the work
            self._read(file).without(remove)
        new, enrolled, warnings = self._embedded(images, self._checksum())
        with editing(file):
            before = self._read(file).without(remove) if file.exists() else None
            gallery = new if before is None else before.joined(new)
            gallery.write(file)
        warnings += doubts_about(map(str, gallery.subjects))
        added = len(gallery) - len(before or ())
        return _counts(gallery) | {"added": added, "enrolled": enrolled, "warnings": warnings}

    def _read(self, file: Path) -> StoredGallery:
        if (gallery := StoredGallery.read(file)).model != self._checksum():
            raise AuricleError(
                f"{file} was enrolled with another model, {gallery.model_name}, and two models' "
                "embeddings can't be compared. Use that model's folder, or enrol the images again "
                "into a new file."
            )
        return gallery

    def _embedded(self, given: Gallery, checksum: str) -> _Embedded:
        kept, vectors, digests, warnings = [], [], [], list[str]()
        for rows, images in _batches(given, warnings):
            for row, pixels, vector, found in zip(
                rows, images, *self._embed(rows, images), strict=True
            ):
                path, subject = row.get("path"), row["subject"]
                name = f"The gallery's {path}" if path else f"An image of {subject}"
                warnings += self._bar.about(name, found)
                if not self._bar.refuses(found["quality"]):
                    kept.append({"subject": subject, "path": path, "quality": found["quality"]})
                    vectors.append(vector)
                    digests.append(hashlib.sha256(pixels.tobytes()).digest()[:8])
        if not kept:
            cause = warnings[0] if warnings else "The list of images is empty. Give at least one."
            raise AuricleError(f"No image is left for the gallery. {cause}")
        gallery = StoredGallery.of(
            checksum,
            self._name,
            [each["subject"] for each in kept],
            embeddings=unit_vectors(vectors),
            quality=np.array([each["quality"] for each in kept], np.float32),
            digests=np.frombuffer(b"".join(digests), "<u8"),
        )
        return _Embedded(gallery, kept, warnings)


def remove_subjects(file: Path, subjects: Sequence[Any]) -> dict[str, Any]:
    """Rewrite a gallery file without these people. It needs no model."""
    with editing(file):
        gallery = StoredGallery.read(file).without(subjects)
        gallery.write(file)
    return _counts(gallery) | {"added": 0, "enrolled": [], "warnings": []}


def _counts(gallery: StoredGallery) -> dict[str, Any]:
    return {"subjects": len(gallery.subjects), "images": len(gallery)}


def _batches(given: Gallery, warnings: list[str]) -> Iterator[tuple[Sequence[Row], list[Pixels]]]:
    """Rows with a `subject`, and their pixels. Files that are left out add to `warnings`."""
    if not isinstance(given, Mapping):
        files = files_of_subjects(Path(given))
        yield from files.batches("Embedding")
        warnings += [
            f"The gallery's {f['path']} is left out: {f['reason']}." for f in files.skipped
        ]
        return
    pairs = [(name, image) for name, images in given.items() for image in several(images)]
    for start in range(0, len(pairs), AT_ONCE):
        batch = pairs[start : start + AT_ONCE]
        rows = [
            {
                "subject": name.item() if isinstance(name, np.generic) else name,
                "path": str(image) if isinstance(image, str | PathLike) else None,
            }
            for name, image in batch
        ]
        yield rows, [as_pixels(image) for _, image in batch]
