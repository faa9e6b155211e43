"""Lifting the lock that a killed Snakemake left, where its holder is surely dead."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout
from snakemake.logging import logger
from snakemake.persistence.file import FilePersistence

from auricle.engine.patching import require
from auricle.files import atomic, read_json, write_json

_HOLDERS = Path(".snakemake/auricle/holders")


def note_lock_holder(persistence: Any) -> None:
    """Have Snakemake's lock say which process holds it. A lock in a database has no files."""
    if not isinstance(persistence, FilePersistence):
        return
    require(persistence, "lock", "_lockfile")
    lock = persistence.lock

    @contextmanager
    def lock_with_holder() -> Iterator[None]:
        with lock(), _holding(map(Path, persistence._lockfile.values())):
            yield

    persistence.lock = lock_with_holder


@contextmanager
def _holding(locks: Iterable[Path]) -> Iterator[None]:
    """Say that this process holds these lock files of Snakemake's, for as long as it lives."""
    note = _HOLDERS / f"{uuid4().hex}.json"
    _HOLDERS.mkdir(parents=True, exist_ok=True)
    with FileLock(note.with_suffix(".alive")):
        with atomic(note) as partial:
            times = {str(lock.relative_to(Path.cwd())): lock.stat().st_mtime_ns for lock in locks}
            write_json(partial, {"host": socket.gethostname(), "locks": times})
        try:
            yield
        finally:
            note.unlink()
    note.with_suffix(".alive").unlink(missing_ok=True)


def lift_dead_locks() -> None:
    """Remove the locks of this machine's runs that have died.

    Another machine's can't be judged, since a file system may keep each machine's locks apart.
    """
    lifted = False
    for note in _HOLDERS.glob("[!.]*.json"):
        try:
            with FileLock(note.with_suffix(".alive"), timeout=0):
                if (holder := read_json(note))["host"] != socket.gethostname():
                    continue
                for name, written in holder["locks"].items():
                    # After `--unlock`, another run may have taken the same name.
                    if (lock := Path(name)).exists() and lock.stat().st_mtime_ns == written:
                        lock.unlink()
                        lifted = True
                note.unlink()
        except (Timeout, FileNotFoundError):  # it is alive, or has just ended
            continue
        note.with_suffix(".alive").unlink(missing_ok=True)
    if lifted:
        logger.warning("An earlier run here was killed. Its lock is lifted, and this run goes on.")
