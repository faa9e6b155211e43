"""Taking over a store that was made before jobs had records and models had content ids.

It only adds to the store: a record for each job, and each model under its content id.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as parquet
from safetensors import SafetensorError, safe_open

from auricle.errors import AuricleError
from auricle.files import atomic, read_json, write_json
from auricle.plan import Plan, make_plan
from auricle.plan.jobs import STORE, Job
from auricle.plan.stages import STAGES
from auricle.store import model_cache
from auricle.store.content_ids import content_id
from auricle.store.corrections import is_unaffected
from auricle.store.freshness import expected_input_digests, lasting_parents
from auricle.store.projects import run_configs, sharers
from auricle.store.records import NOTES, Record, predates_records

log = logging.getLogger(__name__)

_DONE = STORE / "layout.json"
_MEASURED = ("started", "seconds", "hardware", "versions", "code")
_UNKNOWN = {"unknown": ""}  # a reading that no plan wants


def take_over_store(plan: Plan) -> None:
    """Take over the jobs of this plan and of the project's earlier runs, if any lacks a record.

    The earlier runs count too, since this one may replace the data that their models rest on.
    """
    if _DONE.exists() and not any(predates_records(job.path) for job in plan.reported):
        return
    if any(map(predates_records, STORE.glob("*/*"))):
        _migrate([plan, *_earlier_plans()])
    with suppress(OSError):  # there is no store yet, or it may only be read
        write_json(_DONE, {"layout": 2})


def _earlier_plans() -> Iterator[Plan]:
    for folder in sharers()[0]:
        for file, config in run_configs(folder).items():
            try:
                yield make_plan(config, to_run=False)
            except AuricleError as error:
                log.warning("The jobs of %s are left as they are, since: %s", file, error)


def _migrate(plans: Iterable[Plan]) -> None:
    """One that was interrupted goes on where it stopped."""
    for job in (job for plan in plans for job in plan.reported):
        if not predates_records(job.path):
            continue
        with model_cache.lock(job.id):
            is_sound = _rests_on_its_parents(job) and all(map(_is_whole, job.path.rglob("*")))
            if job.kind.trains or job.stage == "refine":
                _keep_model(job, is_sound)
            # Its corrections stand under their stages' names, beside its parents' keys.
            expected = expected_input_digests(job).items()
            read = {
                name: value
                for name, value in expected
                if name not in STAGES or is_unaffected(job, name)
            }
            Record.of(job.path, read if is_sound else _UNKNOWN).write(job.path)


def _rests_on_its_parents(job: Job) -> bool:
    """Such a store replaced a job after its parents, so a younger parent isn't the one it read."""
    try:
        began = read_json(job.path / NOTES)["started"]
        notes = [read_json(parent.path / NOTES) for parent in lasting_parents(job)]
    except (OSError, ValueError):
        return False
    return all("digest" not in each and each["started"] <= began for each in notes)


def _is_whole(file: Path) -> bool:
    """As far as a file's own format can tell."""
    try:
        if file.suffix == ".safetensors":
            safe_open(file, "np")
        elif file.suffix == ".parquet":
            parquet.read_metadata(file)
        elif file.suffix == ".json":
            read_json(file)
    except (OSError, ValueError, SafetensorError):
        return False
    return True


def _keep_model(job: Job, is_sound: bool) -> None:
    names = [
        file.name for file in job.path.glob("[!.]*") if file.name not in (NOTES, "posteriors.npz")
    ]
    notes = {key: each for key, each in read_json(job.path / NOTES).items() if key in _MEASURED}

    def link(folder: Path) -> dict[str, object]:
        model_cache.link_files(job.path, names, folder)
        return notes

    try:
        found = content_id(job) if is_sound else None
    except (AuricleError, OSError, ValueError, KeyError):  # a parent is damaged
        found = None
    if found:
        model_cache.made_once(found, link)
        model_cache.note_content_id(job, found)
    elif not (aside := model_cache.SET_ASIDE / job.id).exists():
        with atomic(aside) as partial:
            link(partial)
