"""A run's true config. It may name people and local paths, so it lies in the store."""

from pathlib import Path
from typing import Any

from auricle.config import Config, parse_config
from auricle.files import atomic, read_json, write_json
from auricle.plan.jobs import STORE, digest

STARTED = "started.json"  # in a results folder: of the latest run that began
_FOLDER = "configs"
POINTER = "stored_config"  # the key by which run.json and started.json name it


def keep_config(config: Config) -> dict[str, str]:
    """Put a config into the store. Gives the entry by which a run's files find it again."""
    settings = config.model_dump(mode="json", by_alias=True)
    name = digest(settings)
    if not (file := STORE / _FOLDER / f"{name}.json").exists():
        with atomic(file) as partial:
            write_json(partial, settings)
    return {POINTER: name}


def config_of_run(file: Path, run: dict[str, Any]) -> Config:
    """The config behind a run.json or started.json, whose contents are `run`.

    Where the store lacks it, this is the file's own. Before format 2, that was the true one.
    """
    stored = file.resolve().parents[1] / STORE.name / _FOLDER / f"{run.get(POINTER)}.json"
    if POINTER in run and stored.is_file():
        return parse_config(read_json(stored), str(stored))
    return parse_config(run["config"], str(file))
