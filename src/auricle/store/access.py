"""Who may read the store. A job's output is no more open than the images that it rests on."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from auricle.data.layouts.listing import root_of
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.permissions import EVERYONE, GROUP, OWNER, creating_for, readers_of, restrict
from auricle.plan import Plan
from auricle.plan.jobs import KEPT, STORE, TRAINING_SETS, Job
from auricle.plan.typed_jobs import FilesJob, WatchJob
from auricle.store import model_cache
from auricle.store.checksums import checksums_in
from auricle.store.records import NOTES
from auricle.store.watching import files_of


@contextmanager
def as_private_as_its_inputs(job: Job, out: Path) -> Iterator[None]:
    """Close a job's folder `out`, and all else that the job writes, to who can't read its data."""
    for shared in (KEPT, TRAINING_SETS, model_cache.CHECKPOINTS, model_cache.CONTENT_IDS):
        shared.mkdir(exist_ok=True)  # first, since jobs on open data write there too
    restrict(out, readers := _readers(job, out))
    with creating_for(readers):
        yield
    if job.stage == "index":  # only now are the dataset's files known
        restrict(out, _readers(job, out))


def close_store(plan: Plan) -> None:
    """Close the stored jobs whose data has been closed, or that an earlier release left open."""
    for job in plan.reported:
        # A job may be missing or damaged, or belong to another member of a group.
        with suppress(OSError, ValueError, AuricleError):
            is_open = job.datasets and job.path.stat().st_mode & EVERYONE != OWNER
            if is_open and restrict(job.path, readers := _readers(job, job.path)):
                for copy in _copies_elsewhere(job):
                    restrict(copy, readers)


def _copies_elsewhere(job: Job) -> Iterator[Path]:
    yield from TRAINING_SETS.glob("*")
    if content_id := read_json(job.path / NOTES).get("content_id"):
        yield KEPT / content_id


def _readers(job: Job, folder: Path) -> int:
    sources = [parent.path for parent in job.all_parents if parent.datasets]
    if isinstance(job, FilesJob) and job.stage == "index" and (folder / "sources.json").exists():
        root = root_of(job.location)
        sources += [root / name for name in checksums_in(folder)]
    if job.stage in ("adopt_pictures", "adopt_embeddings"):
        watched = (each for each in job.parents_as("files") if isinstance(each, WatchJob))
        sources += [file for each in watched for file in files_of(each.files)]
    return readers_of(sources, folder) | (GROUP if _is_shared_by_group() else 0)


def _is_shared_by_group() -> bool:
    """A group can write to it, and that is no mere effect of the user's umask."""
    mode = STORE.stat().st_mode
    return bool(mode & stat.S_IWGRP and (mode & stat.S_ISGID or STORE.is_symlink()))
