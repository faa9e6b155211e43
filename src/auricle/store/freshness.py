"""Which stored jobs are out of date. Contents decide that, and times of files never do."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from auricle.data.layouts.listing import root_of
from auricle.errors import AuricleError
from auricle.files import is_in_place, sha256_of
from auricle.plan import Plan
from auricle.plan.jobs import Job
from auricle.plan.stages import STAGES
from auricle.plan.typed_jobs import FilesJob, WatchJob
from auricle.store.checksums import recorded_checksums
from auricle.store.records import Record, damaged_files
from auricle.store.source_changes import changes_since
from auricle.store.watching import changes_to

# A user's step may run where auricle isn't installed, so it passes on its handover's record.
HANDED_OVER = "handover"
_INTERRUPTED = "An earlier run stopped before it had redone all that a change affected."

Records = Callable[[Path], Record | None]


@dataclass
class Staleness:
    """How a store differs from what a plan asks for."""

    reasons: dict[Path, str] = field(default_factory=dict)  # why a job has to run again
    due: set[Path] = field(default_factory=set)  # those, the missing ones, and all that follows


def find_stale(plan: Plan) -> Staleness:
    """Compare the store's records with each other, with their files and with users' files."""
    found, records = Staleness(), cache(Record.find)
    for path, job in plan.jobs.items():
        follows = any(parent.path in found.due for parent in job.all_parents)
        if not path.exists():
            # Shards are deleted once they are joined.
            found.due.update([path] if follows or not job.shard else [])
            continue
        for parent in lasting_parents(job):
            if not parent.path.exists():
                found.reasons.setdefault(parent.path, f"{parent.path} is missing.")
        try:
            reason = _why_stale(plan, job, records, follows)
        except AuricleError as error:
            if path not in plan.held:
                raise
            reason = str(error)  # a result that wasn't asked for is then left out
        if reason:
            found.reasons[path] = reason
        found.due.update([path] if reason or follows else [])
    return found


def _why_stale(plan: Plan, job: Job, records: Records, follows: bool) -> str | None:
    config = plan.config
    is_away = (
        job.stage == "index" and not job.parents and not is_in_place(config.location(job.name))
    )
    # A dataset that is away hasn't changed, so a run that doesn't need it still shows its results.
    if is_away and job.path not in plan.held:
        if config.archives(job.name):
            return f"The dataset '{job.name}' has to be downloaded again."
        raise AuricleError(
            f"The dataset '{job.name}' is not at {config.location(job.name)}, so the work done on "
            "it is left as it is. Put it there, or correct `data_dir` or its `path`."
        )
    if (record := records(record_folder(job))) is None and job.shard:
        return _INTERRUPTED
    if job.stage != "own_step" and (damaged := damaged_files(job.path)):
        return f"{damaged[0]} is damaged."
    if not is_away and (changed := source_changes(job)):
        return changed
    assert record is not None
    if follows or record.read == (wanted := expected_input_digests(job, records)):
        return None
    corrected = [stage for stage in STAGES if wanted.get(stage) != record.read.get(stage)]
    return f"This auricle has a correction to `{corrected[0]}`." if corrected else _INTERRUPTED


def source_changes(job: Job, *, only_recorded: bool = False) -> str | None:
    """How the user's files differ from those that a stored `index` or `watch` job recorded."""
    if isinstance(job, WatchJob):
        return f"{job.name}: {changes}." if (changes := changes_to(job.files, job.path)) else None
    if job.stage != "index" or job.parents or not isinstance(job, FilesJob):
        return None
    record = job.path / "sources.json"
    names = recorded_checksums(record) if only_recorded else None
    changes = changes_since(root_of(job.location), record, names)
    return f"The dataset '{job.name}': {changes}." if changes else None


def expected_input_digests(job: Job, records: Records = Record.find) -> dict[str, str]:
    """The digests that a job's record has to have for its inputs, to be up to date."""
    read = correction_of(job)
    for parent in job.all_parents:
        if parent.shard:
            read |= expected_input_digests(parent, records)
        else:
            read[parent.key] = record.digest if (record := records(parent.path)) else ""
    return read


def input_digests(job: Job) -> dict[str, str]:
    """The digests of a job's inputs as they are now, for its record. A shard gives its inputs'."""
    read = correction_of(job)
    for parent in job.all_parents:
        record = Record.find(record_folder(parent))
        more = (
            {} if record is None else record.read if parent.shard else {parent.key: record.digest}
        )
        if record is None or any(read.get(key, each) != each for key, each in more.items()):
            raise changed_meanwhile(f"{parent.path} has changed.")
        read |= more
    return read


def correction_of(job: Job) -> dict[str, str]:
    """What a job's record says of the corrections to its stage."""
    return {job.stage: str(job.kind.correction)} if job.kind.correction else {}


def record_folder(job: Job) -> Path:
    """The folder of a job's record."""
    return job.path / HANDED_OVER if job.stage == "own_step" else job.path


def changed_meanwhile(what: str) -> AuricleError:
    """The error for inputs that changed under a job."""
    return AuricleError(f"{what} That happened during the run, so start the run again.")


@contextmanager
def manifest_unchanged(location: Path) -> Iterator[None]:
    """Refuse a manifest that is saved between its reading and the noting of its checksum."""
    file = location if location.is_file() else location / "manifest.csv"
    before = file.is_file() and sha256_of(file)
    yield
    if before and sha256_of(file) != before:
        raise changed_meanwhile(f"{file} was edited.")


def lasting_parents(job: Job) -> Iterator[Job]:
    """A job's parents, with each shard replaced by what that rests on."""
    for parent in job.all_parents:
        yield from lasting_parents(parent) if parent.shard else [parent]
