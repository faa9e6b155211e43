"""What the store holds that no config uses."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from auricle.config import Config, load_config, parse_config
from auricle.config.only import Only
from auricle.errors import AuricleError
from auricle.files import atomic, read_json, remove, write_json
from auricle.plan import Plan, make_plan
from auricle.plan.jobs import RESULTS, STORE, TRAINING_SETS
from auricle.plan.stages import STAGE_VERSIONS

_LOCKS = Path(".snakemake/locks")
_STARTED = "started.json"
_EVERYTHING: dict[str, Any] = {"run": None, "only": Only(), "skip_datasets": []}


def note_start(plan: Plan) -> None:
    """So that the work of a run that never finished is kept."""
    with atomic(plan.results / _STARTED) as path:
        write_json(path, {"config": plan.config.model_dump(mode="json", by_alias=True)})


def configs_in_use(named: Sequence[Path] = ()) -> dict[Path, Config]:
    """Those named, this folder's own, and those of the runs that were started or finished here."""
    files = [*named, *Path().glob("auricle.yaml"), *sorted(Path("config").glob("*.yaml"))]
    records = sorted([*RESULTS.glob("*/run.json"), *RESULTS.glob(f"*/{_STARTED}")])
    runs = {file: parse_config(_read(file, "config"), str(file)) for file in records}
    return {file: load_config(file) for file in files} | runs


def unused(configs: Iterable[Config]) -> list[Path]:
    """Every cell of a config counts, whatever its `run`, `only` and `skip_datasets` say."""
    configs = list(configs)
    whole = [config.model_copy(update=_EVERYTHING) for config in configs]
    # A trial takes the first seed of those selected, so another selection may have other jobs.
    whole += [config for config in configs if config.trial]
    jobs = [job for config in whole for job in make_plan(config).jobs.values()]
    used = {job.path for job in jobs} | {job.checkpoint for job in jobs}
    # After an upgrade, a finished run's config may plan other jobs than those that it rests on.
    for file in RESULTS.glob("*/run.json"):
        used |= {STORE / place for place in _read(file, "provenance")["jobs"]}
    folders = [STORE / name for name in [*STAGE_VERSIONS, "checkpoints", TRAINING_SETS.name]]
    return sorted(path for folder in folders for path in folder.glob("*") if path not in used)


def size_of(path: Path) -> int:
    """A file that several entries link to is shared out among them."""
    files = [file.stat() for file in [path, *path.rglob("*")] if file.is_file()]
    return sum(file.st_size // file.st_nlink for file in files)


def delete(paths: Iterable[Path]) -> None:
    if any(_LOCKS.glob("*")):
        raise AuricleError(
            "A run is under way in this folder, so nothing was removed. Wait for it; or, if it was "
            "killed, run `auricle run --unlock` first."
        )
    for path in paths:
        # Renamed first, so that an interrupted removal leaves nothing that passes for a result.
        remove(path.replace(path.with_name(f".removed-{path.name}")))


def _read(record: Path, key: str) -> Any:
    try:
        return read_json(record)[key]
    except (ValueError, KeyError, TypeError):
        raise AuricleError(
            f"{record} is damaged, so what its run uses is unknown. Run that config again, or "
            "remove the file."
        ) from None
