"""Whether a run's tables and page were written from the store as it is now."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from auricle.files import atomic, sha256_of
from auricle.plan import Plan
from auricle.plan.jobs import digest
from auricle.runtime.installation import PACKAGE
from auricle.store.freshness import changed_meanwhile, find_stale
from auricle.store.records import Record


def stale_views(plan: Plan) -> list[str]:
    """Which of the rules `tables` and `report` would write something else than they last did."""
    stamp = _stamp(plan)
    files = {view: _stamp_file(plan, view) for view in ("tables", "report")}
    return [view for view, file in files.items() if not file.exists() or file.read_text() != stamp]


@contextmanager
def writing_report(plan: Plan, view: str) -> Iterator[None]:
    """Write the tables or the page from a store that is up to date, and note from what."""
    stamp, file = _stamp(plan), _stamp_file(plan, view)
    file.unlink(missing_ok=True)
    if reasons := list(find_stale(plan).reasons.values()):
        raise changed_meanwhile(reasons[0])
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
    return plan.folder / f".{view}.stamp"
