"""The stored results that a narrow run shows beside its own, so that it erases no wider one."""

from auricle.files import read_json, write_json
from auricle.plan import Plan
from auricle.plan.widening import widened
from auricle.report.output_folder import results_folder
from auricle.report.provenance import describe_config
from auricle.store.freshness import find_stale
from auricle.store.migration import take_over_store
from auricle.store.run_configs import STARTED


def with_held_results(plan: Plan) -> Plan:
    """The plan with all other results of its config that are stored and up to date."""
    stored = widened(plan, lambda job: job.path.exists())
    if not stored.held:
        return stored
    take_over_store(stored)
    due = find_stale(stored).due
    return widened(plan, lambda job: job.path.exists() and job.path not in due)


def as_started(plan: Plan) -> Plan:
    """The same plan in a cluster's job, by when the store may hold more."""
    file = plan.folder / STARTED
    held = set(read_json(file).get("held", [])) if file.exists() else set()
    return widened(plan, lambda job: job.key in held)


def note_start(plan: Plan) -> None:
    """Note a run's config, so that `auricle clean` keeps its work even if it never finishes."""
    held = sorted({job.key for job in plan.reported if job.path in plan.held})
    with results_folder(plan).writing(STARTED) as path:
        write_json(path, describe_config(plan.config) | {"held": held})
