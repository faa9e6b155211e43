"""Models and tools' answers under their content ids, where no rerun deletes them."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock

from auricle.files import atomic, link_or_copy
from auricle.plan.jobs import KEPT, STORE, Job
from auricle.store.records import Record, damaged_files

log = logging.getLogger(__name__)

SET_ASIDE = STORE / "set_aside"  # models that are damaged, or of unknown images
CHECKPOINTS = STORE / "checkpoints"
LOCKS = STORE / "locks"
CONTENT_IDS = STORE / "content_ids"  # each job's latest, which tells `auricle clean` what is in use


def made_once(content_id: str, make: Callable[[Path], Mapping[str, Any]]) -> Record:
    """The record of what is kept under this id. `make` fills a folder for it if there is none,
    and gives the notes to keep. A second job with the same id waits for the first."""
    folder = KEPT / content_id
    with lock(content_id):
        if folder.exists() and (damaged := damaged_files(folder)):
            log.warning("%s is damaged. It is now in %s", damaged[0], set_aside(folder))
        if not folder.exists():
            with atomic(folder) as partial:
                partial.mkdir()
                notes = dict(make(partial))
                replace(Record.of(partial, {}), notes=notes).write(partial)
    record = Record.find(folder)
    assert record is not None
    return record


def link_files(source: Path, names: Iterable[str], target: Path) -> None:
    """Give a folder these files of another, without a second copy where hard links work."""
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        link_or_copy(source / name, target / name)


def set_aside(folder: Path) -> Path:
    """Move a model to where only `auricle clean --delete` removes it."""
    SET_ASIDE.mkdir(parents=True, exist_ok=True)
    return folder.rename(SET_ASIDE / f"{folder.name}-{uuid4().hex[:6]}")


def lock(name: str) -> FileLock:
    """A lock that is free as soon as its holder ends, however it ends."""
    LOCKS.mkdir(parents=True, exist_ok=True)
    return FileLock(LOCKS / f"{name}.lock")


def checkpoint_of(content_id: str) -> Path:
    """Where the training with this id saves its progress."""
    return CHECKPOINTS / f"{content_id}.pt"


def note_content_id(job: Job, content_id: str) -> None:
    """Note which content id a job has now."""
    with atomic(CONTENT_IDS / job.id) as partial:
        partial.write_text(content_id)


def latest_content_ids() -> dict[str, str]:
    """The content id that each job had last, by the job's id."""
    return {file.name: file.read_text() for file in CONTENT_IDS.glob("[!.]*")}
