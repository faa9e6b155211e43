"""Known people's images, as they are handed over for a gallery."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from auricle.data.decoding import Pixels
from auricle.data.image_set import Row
from auricle.data.spelling import plain
from auricle.errors import AuricleError, UnknownSubjects
from auricle.recognizer.inputs import (
    AT_ONCE,
    Files,
    ImageInput,
    as_pixels,
    files_of_subjects,
    several,
)

Gallery = str | PathLike[str] | Files | Mapping[str, ImageInput | Sequence[ImageInput]]

_ONE_PERSON = "To enrol one person's images, add --subject NAME."


class KnownPeople:
    """A folder, a manifest or images by subject. `warnings` is whole once `batches` has ended."""

    def __init__(self, given: Gallery) -> None:
        self.warnings: list[str] = []
        if isinstance(given, str | PathLike):
            given = _listed(Path(given).expanduser())
        if isinstance(given, Files):
            self.subjects = list(dict.fromkeys(row["subject"] for row in given.rows))
        elif isinstance(given, Mapping):
            self.subjects = list(map(_python_value, given))
        else:
            raise AuricleError(
                f"A {type(given).__name__} doesn't say who is who. Give a folder, a manifest, or "
                'images by subject, as in {"ann": ["a.jpg", "b.jpg"]}.'
            )
        self._given = given

    def batches(self) -> Iterator[tuple[Sequence[Row], list[Pixels]]]:
        """Rows with a `subject` and a `path`, and their pixels."""
        if isinstance(given := self._given, Files):
            yield from given.batches("Embedding")
            self.warnings += [
                f"The gallery's {f['path']} is left out: {f['reason']}." for f in given.skipped
            ]
            self.warnings += _wrapped(given)
            return
        pairs = [(name, image) for name, images in given.items() for image in several(images)]
        for start in range(0, len(pairs), AT_ONCE):
            batch = pairs[start : start + AT_ONCE]
            rows = [
                {
                    "subject": _python_value(name),
                    "path": str(image) if isinstance(image, str | PathLike) else None,
                }
                for name, image in batch
            ]
            yield rows, [as_pixels(image) for _, image in batch]

    def stored_ids(self) -> dict[Any, int | str]:
        """Each subject's id in a gallery file, where those that read alike are one."""
        ids: dict[str, int | str] = {}
        for name in self.subjects:
            if name is None or not (text := plain(str(name))):
                raise AuricleError("A subject has no name. Give each person one.")
            ids.setdefault(text, name if type(name) is int else text)
        return {name: ids[plain(str(name))] for name in self.subjects}


def _listed(images: Path) -> Files:
    try:
        return files_of_subjects(images)
    except UnknownSubjects as error:
        raise AuricleError(
            f"{error.cause} Give a folder with a subfolder for each subject, or a manifest with "
            f"the columns path and subject. {_ONE_PERSON}"
        ) from None


def _wrapped(files: Files) -> list[str]:
    """One person's folder of sittings looks like a dataset's folder of people."""
    folders = [list(map(plain, PurePath(row["path"]).parent.parts)) for row in files.rows]
    tops = {tuple(each[:1]) for each in folders}
    rows = zip(files.rows, folders, strict=True)
    if len(tops) != 1 or not all(row["subject"] in each[1:] for row, each in rows):
        return []
    return [f"The folders within {files.root / folders[0][0]} count as people. {_ONE_PERSON}"]


def _python_value(name: Any) -> Any:
    return name.item() if isinstance(name, np.generic) else name
