"""Checksums of files, remembered for as long as a file is surely the same."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from auricle.files import sha256_of
from auricle.plan.jobs import digest

MEMORY = Path(".snakemake/auricle/digests")
# An edit within one tick of the file system's clock would leave a file's times as they were.
_SETTLED_NS = 2 * 10**9


class Digests:
    """The SHA-256 of the files below one folder. Use it in a `with` block, which saves them.

    One is remembered by the file's size, inode, modification time and change time. No program can
    set the change time back. With `recall=False`, every file is read anew.
    """

    def __init__(self, root: Path, *, recall: bool = True) -> None:
        self._root = str(root)
        self._file = MEMORY / f"{digest(os.path.realpath(root))}.json"
        self._known: dict[str, Any] = {}
        self._has_news = False
        with suppress(OSError, ValueError):  # losing it only costs time
            self._known = json.loads(self._file.read_bytes()) if recall else {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_news and MEMORY.parents[1].is_dir():  # only where the workflow has run
            with suppress(OSError):
                MEMORY.mkdir(parents=True, exist_ok=True)
                partial = self._file.with_name(f".partial-{uuid4().hex}")
                partial.write_text(json.dumps(self._known))
                partial.replace(self._file)

    def of(self, name: str) -> str | None:
        """A file's checksum, or None if there is no such file. Other failures are raised."""
        path = os.path.join(self._root, name)  # noqa: PTH118, as pathlib would double the time
        try:
            status = os.stat(path)  # noqa: PTH116
            mark = f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns} "
            if (known := self._known.get(name, "")).startswith(mark):
                return known.removeprefix(mark)
            is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
            checksum = sha256_of(Path(path))
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        self._known[name], self._has_news = mark * is_settled + checksum, True
        return checksum
