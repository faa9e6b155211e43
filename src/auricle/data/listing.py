"""Finding a dataset's files, and noticing when they change."""

import os
from collections.abc import Iterable
from pathlib import Path

from auricle.files import read_json, sha256_of, write_json

_PICTURE_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm"}
_PICTURE_SUFFIXES |= {".pgm", ".gif", ".heic", ".heif"}


def root_of(location: Path) -> Path:
    """The folder that a dataset's paths are relative to."""
    return location.parent if location.is_file() else location


def list_files(root: Path) -> list[Path]:
    """The pictures below a folder and AWE's annotations, relative to it, unless hidden."""
    found, visited = [], set()
    for folder, folders, files in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:  # links can form a loop
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_wanted, folders))
        relative = Path(folder).relative_to(root)
        found += [relative / name for name in sorted(files) if _is_wanted(name)]
    return [path for path in found if is_picture(path) or path.name == "annotations.json"]


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _PICTURE_SUFFIXES


def record_sources(root: Path, files: Iterable[str], record: Path, *, whole_folder: bool) -> None:
    """Note the files that an index rests on. With `whole_folder`, a new file counts as a change."""
    states = {name: _state(root / name) for name in files}
    write_json(record, {"whole_folder": whole_folder, "files": states})


def sources_changed(root: Path, record: Path) -> bool:
    """Whether any content differs from the record. Files that were only moved or touched don't."""
    recorded = read_json(record)
    states = recorded["files"]
    if recorded["whole_folder"] and {path.as_posix() for path in list_files(root)} != set(states):
        return True
    return any(_differs(root / name, state) for name, state in states.items())


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _state(path: Path) -> list[int | str] | None:
    try:
        status = path.stat()
        return [status.st_size, status.st_mtime_ns, sha256_of(path)]
    except OSError:  # decoding lists the file with its reason
        return None


def _differs(path: Path, state: list[int | str] | None) -> bool:
    if state and path.exists():
        status = path.stat()
        if [status.st_size, status.st_mtime_ns] == state[:2]:
            return False
    now = _state(path)
    return (now and now[2]) != (state and state[2])
