"""What `auricle clean` does with the store: list what no config uses, remove it, and check it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from auricle.config import Config
from auricle.errors import AuricleError
from auricle.files import remove
from auricle.plan import make_plan
from auricle.plan.jobs import KEPT, RESULTS, STORE, TRAINING_SETS
from auricle.plan.stages import STAGES
from auricle.store import model_cache
from auricle.store.entries import is_entry, users_files
from auricle.store.projects import read_field, sharers
from auricle.store.records import damaged_files, predates_records

_LOCKS = Path(".snakemake/locks")


def unused(configs: Iterable[Config]) -> list[Path]:
    """The store's entries that none of these configs and no finished run rests on.

    Every cell of a config counts, whatever its `run`, `only` and `skip_datasets` say.
    """
    configs = list(configs)
    whole = [config.unselected() for config in configs]
    # A trial takes the first seed of those selected, so another selection may have other jobs.
    whole += [config for config in configs if config.trial]
    jobs = [job for config in whole for job in make_plan(config, to_run=False).jobs.values()]
    used = {job.path for job in jobs} | {job.checkpoint for job in jobs}
    latest = model_cache.latest_content_ids()
    content_ids: set[str | None] = set()
    keys: set[str] = set()
    # After an upgrade, a finished run's config may plan other jobs than those that it rests on.
    for file in (file for folder in sharers()[0] for file in (folder / RESULTS).glob("*/run.json")):
        notes = read_field(file, "provenance")["jobs"]
        used |= {STORE / place for place in notes}
        keys |= {place.rpartition("-")[2] for place in notes}
        content_ids |= {each.get("content_id") for each in notes.values()}
    entries = [path for stage in STAGES for path in (STORE / stage).glob("*")]
    # run.json has pseudonyms for the names of jobs that are called after a user's file.
    by_key = (path for path in entries if path.parent.name in ("watch", "weights"))
    used |= {path for path in by_key if path.name.rpartition("-")[2] in keys}
    content_ids |= {latest.get(path.name) for path in used}
    for each in filter(None, content_ids):
        used |= {KEPT / each, model_cache.checkpoint_of(each)}
    folders = [model_cache.CHECKPOINTS, TRAINING_SETS, KEPT, model_cache.SET_ASIDE]
    entries += [path for folder in folders for path in folder.glob("*")]
    return sorted(path for path in entries if path not in used and is_entry(path))


def check() -> Iterator[tuple[Path, list[Path] | None]]:
    """Read the whole store. Each folder with its damaged files, or None if it has no record yet."""
    stages = [STORE / stage for stage in STAGES if stage != "own_step"]
    entries = (entry for parent in [*stages, KEPT] for entry in sorted(parent.glob("[!.]*")))
    for folder in filter(is_entry, entries):
        yield folder, None if predates_records(folder) else damaged_files(folder, recall=False)


def size_of(path: Path) -> int:
    """An entry's bytes. A file that several entries link to is shared out among them."""
    files = [file.stat() for file in [path, *path.rglob("*")] if file.is_file()]
    return sum(file.st_size // file.st_nlink for file in files)


def delete(paths: Iterable[Path]) -> None:
    """Remove entries of the store, unless a project that shares it is running.

    A file that the user has put into one of them stays.
    """
    for folder in sharers()[0]:
        if any((folder / _LOCKS).glob("*")):
            raise AuricleError(
                f"A run is under way in {folder.resolve()}, so nothing was removed. Wait for it; "
                "or, if it was killed, run `auricle run --unlock` there first."
            )
    for path in paths:
        # Renamed first, so that an interrupted removal leaves nothing that passes for a result.
        users = [file.relative_to(path) for file in users_files(path)]
        removed = path.replace(path.with_name(f".removed-{path.name}"))
        for name in users:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (removed / name).replace(path / name)
        remove(removed)
