"""A gallery: known people's embeddings, which can be searched and kept in a file."""

import json
import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from auricle.config.base import unknown
from auricle.data.spelling import plain
from auricle.errors import AuricleError
from auricle.files import atomic, parse_json

GALLERY_FORMAT = 1
_MARK = "auricle_gallery"
_ARRAYS = ("embeddings", "owners", "quality", "digests")
_MOST_SCORES = 2**25  # at once


@dataclass(frozen=True)
class StoredGallery:
    """Rows are images, and are sorted by their subjects."""

    model: str  # a checksum of what made the embeddings
    model_name: str
    subjects: list[Any]
    embeddings: NDArray[np.float32]  # of length 1
    owners: NDArray[np.int64]  # each row's place in `subjects`
    quality: NDArray[np.float32]
    digests: NDArray[np.uint64]  # of the pixels, so that no image is enrolled twice

    @classmethod
    def of(cls, model: str, model_name: str, subjects: list[Any], **arrays: NDArray[Any]) -> Self:
        """From rows in any order, with a subject for each. Repeated images are left out."""
        names = sorted(set(subjects), key=lambda name: (isinstance(name, str), name))
        places = {name: place for place, name in enumerate(names)}
        arrays["owners"] = np.array([places[name] for name in subjects], np.int64)
        keys = np.column_stack([arrays["owners"].astype(np.uint64), arrays["digests"]])
        rows = np.unique(keys, axis=0, return_index=True)[1]
        return cls(model, model_name, names, **{name: arrays[name][rows] for name in _ARRAYS})

    def __len__(self) -> int:
        return len(self.owners)

    def joined(self, other: Self) -> Self:
        """With another gallery's images, of the same model. The ids 7 and "7" are one person."""
        ids = {str(name): name for name in [*other.subjects, *self.subjects]}
        subjects = [ids[str(each.subjects[n])] for each in (self, other) for n in each.owners]
        arrays = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _ARRAYS}
        return self.of(self.model, self.model_name, subjects, **arrays)

    def without(self, subjects: Collection[Any]) -> Self:
        """With nothing left of these people."""
        names, gone = np.array(list(map(str, self.subjects))), {plain(str(s)) for s in subjects}
        if strangers := gone.difference(names):
            name = min(strangers)
            raise AuricleError(f"The gallery has an {unknown('subject', name, names.tolist())}")
        stays = ~np.isin(names, list(gone))
        arrays = {name: getattr(self, name)[stays[self.owners]] for name in _ARRAYS}
        arrays["owners"] = stays.cumsum()[arrays["owners"]] - 1
        kept = [name for name, is_kept in zip(self.subjects, stays, strict=True) if is_kept]
        return replace(self, subjects=kept, **arrays)

    def sharing(self, digests: NDArray[np.uint64]) -> list[list[str]]:
        """The groups of people who have one of these images in common."""
        found, counts = np.unique(self.digests, return_counts=True)
        rows = np.isin(self.digests, np.intersect1d(found[counts > 1], digests))
        groups = defaultdict(list)
        for digest, owner in zip(self.digests[rows], self.owners[rows], strict=True):
            groups[digest].append(str(self.subjects[owner]))
        return sorted(map(list, set(map(tuple, groups.values()))))

    def search(self, probes: NDArray[np.float32], top: int) -> Iterator[list[tuple[Any, float]]]:
        """For each unit vector, the best subjects, each with the score of its best image."""
        at_once = max(1, _MOST_SCORES // len(self))
        for start in range(0, len(probes), at_once):
            for scores in probes[start : start + at_once] @ self.embeddings.T:
                found = []
                # A few passes for the maximum cost far less than one that groups or sorts.
                for _ in range(min(top, len(self.subjects))):
                    owner = self.owners[best := scores.argmax()]
                    found.append((self.subjects[owner], max(-1.0, min(1.0, float(scores[best])))))
                    scores[self._starts[owner] : self._starts[owner + 1]] = -np.inf
                yield found

    def nearest_row(self, probe: NDArray[np.float32], subject: Any) -> int:
        """The image of a subject that gave them their score."""
        start, stop = self._starts[self.subjects.index(subject) :][:2]
        return int(start + (self.embeddings[start:stop] @ probe).argmax())

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        return np.searchsorted(self.owners, np.arange(len(self.subjects) + 1))

    def write(self, file: Path) -> None:
        """Replace the file in one step. A new one is readable by its owner alone."""
        notes = {"format_version": GALLERY_FORMAT, "model": self.model}
        notes |= {"model_name": self.model_name, "subjects": self.subjects}
        content = save({name: getattr(self, name) for name in _ARRAYS}, {_MARK: json.dumps(notes)})
        mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o600
        with atomic(file.resolve()) as partial, partial.open("wb") as opened:
            partial.chmod(mode)
            opened.write(content)
            opened.flush()
            os.fsync(opened.fileno())

    @classmethod
    def read(cls, file: Path) -> Self:
        """Open what `write` wrote."""
        require_gallery(file)
        try:
            with safe_open(file, "numpy") as opened:
                notes = parse_json((opened.metadata() or {})[_MARK])
                if notes["format_version"] > GALLERY_FORMAT:
                    raise AuricleError(
                        f"{file} was written by a newer auricle. Upgrade to read it."
                    )
                arrays = {name: opened.get_tensor(name) for name in _ARRAYS}
            return cls(notes["model"], notes["model_name"], notes["subjects"], **arrays)
        except (OSError, SafetensorError, ValueError, KeyError, TypeError):
            raise AuricleError(
                f"{file} is no gallery, or is damaged, and is left as it is. Name a file that "
                "`auricle enrol` wrote, or a new one."
            ) from None


def require_gallery(file: Path) -> None:
    """Refuse a gallery's path if nothing is there."""
    if not file.exists():
        raise AuricleError(f"{file} does not exist. Name a file that `auricle enrol` wrote.")


def is_gallery_file(path: Path) -> bool:
    """Whether a file starts as a stored gallery does, whatever it is called."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b'{"__metadata__":{"' + _MARK.encode() in file.read(64)


@contextmanager
def editing(file: Path) -> Iterator[None]:
    """Keep two enrolments from overwriting each other."""
    file = file.resolve()
    with FileLock(file.with_name(f".{file.name}.lock")):
        yield
