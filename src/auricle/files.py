"""Writing files and folders so that they appear whole or not at all."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from auricle.errors import AuricleError

MOST_JSON_BYTES = 2**28


@contextmanager
def partial_of(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`. What is left there afterwards is deleted."""
    partial = target.with_name(f".partial-{target.name}")
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(partial)
    try:
        yield partial
    finally:
        remove(partial)


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder to. It becomes `target` if the block succeeds."""
    with partial_of(target) as partial:
        yield partial
        if partial.is_dir() and target == Path.cwd():  # replacing it would strand the user's shell
            for entry in sorted(partial.iterdir()):
                entry.replace(target / entry.name)
            return
        if partial.is_dir():
            remove(target)
        partial.replace(target)


def is_in_place(folder: Path) -> bool:
    """Whether the path is a file or a non-empty folder."""
    return folder.is_file() or (folder.is_dir() and any(folder.iterdir()))


def remove(path: Path) -> None:
    """Delete a file, link or folder if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def link_or_copy(source: Path, target: Path) -> None:
    """Hard-link a file to `target`, or copy it where that isn't possible."""
    try:
        target.hardlink_to(source.resolve())
    except OSError:  # another file system, or one without hard links
        shutil.copyfile(source, target)


def sha256_of(path: Path) -> str:
    """A file's SHA-256. `hashlib.file_digest` would take twice as long on small images."""
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(2**16):
            digest.update(chunk)
    return digest.hexdigest()


def require_at_most(path: Path, most_bytes: int) -> None:
    """Refuse a file that is past a limit, before any of it is read."""
    if (size := path.stat().st_size) > most_bytes:
        raise AuricleError(
            f"{path} has {size / 2**20:,.0f} MiB, and the limit for such a file is "
            f"{most_bytes / 2**20:,.0f} MiB. Check that it is the right one, or divide it."
        )


def read_json(path: Path) -> Any:
    """Read a JSON file. A damaged one raises ValueError."""
    require_at_most(path, MOST_JSON_BYTES)
    return parse_json(path.read_bytes())


def parse_json(content: str | bytes) -> Any:
    """As `json.loads`, which raises another error for lists that are nested too deeply."""
    try:
        return json.loads(content)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def write_json(path: Path, content: Any) -> None:
    """Write indented JSON in UTF-8."""
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
