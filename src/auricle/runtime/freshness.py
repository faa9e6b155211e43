"""Which stored jobs are out of date. Contents decide that, and times of files never do."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from auricle.data.layouts.listing import root_of
from auricle.data.records import Record, damaged_files
from auricle.data.sources import changes_since, recorded_checksums
from auricle.data.watching import changes_to
from auricle.errors import AuricleError
from auricle.files import atomic, is_in_place, sha256_of
from auricle.plan import Plan
from auricle.plan.jobs import Job, digest
from auricle.plan.stages import CORRECTIONS
from auricle.plan.typed_jobs import FilesJob, WatchJob
from auricle.runtime.installation import PACKAGE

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
    if follows or record.read == (wanted := wanted_reading(job, records)):
        return None
    corrected = [stage for stage in CORRECTIONS if wanted.get(stage) != record.read.get(stage)]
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


def wanted_reading(job: Job, records: Records = Record.find) -> dict[str, str]:
    """The `read` of a job's record, if it were made from the store as that is now."""
    read = correction_of(job)
    for parent in job.all_parents:
        if parent.shard:
            read |= wanted_reading(parent, records)
        else:
            read[parent.key] = record.digest if (record := records(parent.path)) else ""
    return read


def actual_reading(job: Job) -> dict[str, str]:
    """The `read` of a job that starts now: its parents' digests, and what its shards read."""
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
    return {job.stage: str(CORRECTIONS[job.stage])} if job.stage in CORRECTIONS else {}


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


def stale_views(plan: Plan) -> list[str]:
    """Which of the rules `tables` and `report` would write something else than they last did."""
    stamp = _stamp(plan)
    files = {view: _stamp_file(plan, view) for view in ("tables", "report")}
    return [view for view, file in files.items() if not file.exists() or file.read_text() != stamp]


@contextmanager
def viewing(plan: Plan, view: str) -> Iterator[None]:
    """Write the tables or the page from a store that is up to date, and note from what."""
    stamp, file = _stamp(plan), _stamp_file(plan, view)
    file.unlink(missing_ok=True)
    for reason in find_stale(plan).reasons.values():
        raise changed_meanwhile(reason)
    yield
    if _stamp(plan) != stamp:
        raise changed_meanwhile("Another run has changed the store.")
    with atomic(file) as partial:
        partial.write_text(stamp)


def _stamp(plan: Plan) -> str:
    code = [file for file in sorted((PACKAGE / "report").rglob("*.*")) if file.suffix != ".pyc"]
    records = {job.id: Record.find(job.path) for job in plan.reported}
    jobs = {name: record and record.files for name, record in records.items()}
    return digest([plan.config, jobs, list(map(sha256_of, code))])


def _stamp_file(plan: Plan, view: str) -> Path:
    return plan.results / f".{view}.stamp"
