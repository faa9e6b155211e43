"""What an unfinished `auricle prepare` has done, so that the same command can go on from there."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from auricle.data.image_formats import is_image
from auricle.data.image_set import Row
from auricle.files import sha256_of
from auricle.plan.jobs import digest

JOURNAL = ".preparing.jsonl"


class Progress:
    """A journal in the output folder, with a line for each image that is done.

    `made_by` stands for the steps and tools, and `root` is the folder of the input images.
    """

    def __init__(self, out: Path, made_by: str, root: Path) -> None:
        self._out, self._made_by, self._root = out, made_by, root
        out.mkdir(parents=True, exist_ok=True)
        self._done = _read(out)
        self._journal = (out / JOURNAL).open("a", encoding="utf-8", buffering=1)
        self._journal.write("\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._journal.close()

    def earlier(self, row: Row) -> dict[str, Any] | None:
        """What was found for an image, if it, its tools and its output are still the same."""
        stamp, attributes = self._done.get(row["path"], (None, None))
        return attributes if stamp and stamp == self._stamp(row, attributes) else None

    def note(self, row: Row, attributes: Mapping[str, Any]) -> None:
        """Note an image whose `output` has been written."""
        line = {row["path"]: [self._stamp(row, attributes), attributes]}
        self._journal.write(json.dumps(line, default=float) + "\n")

    def _stamp(self, row: Row, attributes: Mapping[str, Any]) -> str:
        masks = [value for value in row.values() if is_image(Path(str(value)))]
        files = [self._out / attributes["output"], *(self._root / n for n in {row["path"], *masks})]
        return digest([self._made_by, row, sorted(map(sha256_of, filter(Path.is_file, files)))])


def outputs_in_journal(out: Path) -> list[str]:
    """The files that an unfinished `prepare` has written."""
    return [attributes["output"] for _, attributes in _read(out).values()]


def _read(out: Path) -> dict[str, Any]:
    done: dict[str, Any] = {}
    for line in (out / JOURNAL).read_bytes().splitlines() if (out / JOURNAL).exists() else []:
        with suppress(ValueError):  # a kill may have cut it short
            done |= json.loads(line)
    return done
