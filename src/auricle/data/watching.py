"""Noticing changes to files that a config names: weights, labels, users' code and outputs."""

from collections.abc import Sequence
from pathlib import Path

from auricle.data.listing import record_sources, sources_changed, walk
from auricle.errors import AuricleError
from auricle.files import read_json

RECORD = "sources.json"


def record_files(
    out: Path, required: Sequence[Path] = (), optional: Sequence[Path] = (), suffix: str = ""
) -> None:
    """A folder stands for its files with that suffix."""
    for path in required:
        if not path.exists():
            raise AuricleError(f"{path} does not exist. Correct its path in the config.")
    files = _files([*required, *optional], suffix)
    record_sources(Path(), files, out / RECORD, whole_folder=False)


def files_changed(
    out: Path, required: Sequence[Path] = (), optional: Sequence[Path] = (), suffix: str = ""
) -> bool:
    if not (record := out / RECORD).exists():
        return False
    now = _files([*required, *optional], suffix)
    return set(now) != set(read_json(record)["files"]) or sources_changed(Path(), record)


def contents(out: Path) -> list[str]:
    """The recorded files' checksums."""
    return sorted(state[2] for state in read_json(out / RECORD)["files"].values() if state)


def _files(paths: Sequence[Path], suffix: str) -> list[str]:
    files = [path for path in paths if path.is_file()]
    for folder in filter(Path.is_dir, paths):
        inside = (file for file in walk(folder) if "__pycache__" not in file.parts)
        files += [folder / file for file in inside if file.name.endswith(suffix)]
    return [file.as_posix() for file in files]
