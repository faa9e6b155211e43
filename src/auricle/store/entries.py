"""Telling the store's own files from a user's, which may lie there if it links to their folder."""

import re
from collections.abc import Iterable
from pathlib import Path

from auricle.errors import AuricleError
from auricle.plan.jobs import STORE, TRAINING_SETS
from auricle.store.model_cache import CHECKPOINTS, SET_ASIDE
from auricle.store.records import NOTES, RECORD, Record

_KEY = r"(.+-)?([0-9a-f]{12}|[0-9a-f]{24})"  # or a content id
_NAMES = {
    CHECKPOINTS: rf"{_KEY}\.pt",
    TRAINING_SETS: rf"{_KEY}\.(bin|lock)",
    SET_ASIDE: rf"{_KEY}(-[0-9a-f]{{6}})?",
}
_WITHOUT_RECORDS = (SET_ASIDE, STORE / "own_step")
_UNRECORDED = (RECORD, ".snakemake_timestamp")


def is_entry(path: Path) -> bool:
    """Whether auricle made this file or folder, which lies in one of the store's folders."""
    if path.is_symlink() or not re.fullmatch(_NAMES.get(path.parent, _KEY), path.name):
        return False
    if path.parent in (CHECKPOINTS, TRAINING_SETS):
        return path.is_file()
    return path.is_dir() and (_has_marks(path) or not _files_in(path))


def users_files(entry: Path) -> list[Path]:
    """The files in an entry's folder that its job didn't write."""
    if record := Record.find(entry) if entry.is_dir() else None:
        ours = {entry / name for name in [*record.files, *_UNRECORDED]}
        return [file for file in _files_in(entry) if file not in ours]
    return [] if _has_marks(entry) else _files_in(entry)


def require_no_users_files(entries: Iterable[Path]) -> None:
    """Refuse to make jobs again whose folders, which Snakemake deletes first, hold such files."""
    for entry in entries:
        if found := [file for file in users_files(entry) if not file.name.startswith(".")]:
            raise AuricleError(
                f"{found[0]} is not auricle's, and its folder has to be made again. Nothing was "
                "changed. Move the file out of the store, or delete it."
            )


def _has_marks(entry: Path) -> bool:
    """Whether a job has written to it, though perhaps no record says what."""
    is_unfinished = entry.name.startswith((".partial-", ".removed-"))
    has_notes = (entry / RECORD).exists() or (entry / NOTES).exists()
    return is_unfinished or has_notes or entry.parent in _WITHOUT_RECORDS


def _files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if not file.is_dir())
