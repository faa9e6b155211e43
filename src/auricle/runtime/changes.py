"""What a run says first: what has changed since the last one, and how much that may train."""

from collections.abc import Iterator
from typing import Any

from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.plan import Plan
from auricle.plan.jobs import Job
from auricle.store.freshness import Staleness
from auricle.store.run_configs import config_of_run

_MOST_LISTED = 10


def describe_changes(plan: Plan, stale: Staleness) -> str:
    """A few lines for the start of a run or a dry run."""
    changes = list(dict.fromkeys([*_changed_settings(plan), *stale.reasons.values()]))
    if len(changes) > _MOST_LISTED:
        changes[_MOST_LISTED:] = [f"And {len(changes) - _MOST_LISTED:,} more."]
    if changes:
        lines = ["What changed:", *(f"  {change}" for change in changes)]
    elif not any(path.exists() for path in plan.jobs):
        lines = ["Nothing of this config is in the store yet."]
    elif stale.due:
        lines = ["The store holds a part of this config's work."]
    else:
        lines = ["Nothing has changed."]
    count = sum(_trains(plan.jobs[path]) for path in stale.due)
    most = f"At most {count:,} training{'s' if count != 1 else ''} will run."
    reuse = " A model whose own images and settings are as before is taken from the store."
    if not count:
        return "\n".join([*lines, "No training will run."])
    return "\n".join([*lines, most + reuse if changes else most])


def _trains(job: Job) -> bool:
    is_frozen = job.stage == "learn" and job.settings["recipe"].strategy == "frozen"
    return job.kind.trains and not is_frozen


def _changed_settings(plan: Plan) -> Iterator[str]:
    """Since the last run of this name that got as far as its tables."""
    try:
        before = config_of_run(file := plan.folder / "run.json", read_json(file))
    except (OSError, ValueError, KeyError, TypeError, AuricleError):
        return
    dumps = (each.model_dump(mode="json", by_alias=True) for each in (before, plan.config))
    yield from _differences("", *dumps)


def _differences(place: str, before: Any, now: Any) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(now, dict):
        for key in before | now:
            within = f"{place}.{key}".lstrip(".")
            if key in before and key in now:
                yield from _differences(within, before[key], now[key])
            else:
                yield f"The setting {within} is {'new' if key in now else 'gone'}."
    # Stored results hold false for `merge_spellings` and the like where a config had no value.
    elif before != now and not (before is False and now is None):
        yield f"The setting {place} is {now}, and was {before}."
