"""The projects that share a store. A project is a folder in which the workflow runs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from auricle.config import Config, load_config, parse_config
from auricle.errors import AuricleError
from auricle.files import atomic, read_json, write_json
from auricle.plan import Plan
from auricle.plan.jobs import RESULTS, STORE, digest
from auricle.store.run_configs import STARTED, config_of_run

REGISTER = STORE / "projects"


def register(plan: Plan) -> None:
    """Tell a store that lies outside this project what the project uses."""
    here = Path.cwd().resolve()
    if STORE.resolve() != here / STORE:
        config = plan.config.model_dump(mode="json", by_alias=True)
        with atomic(REGISTER / f"{plan.folder.name}-{digest(here)}.json") as path:
            write_json(path, {"folder": str(here), "config": config})


def sharers() -> tuple[list[Path], dict[Path, Config]]:
    """The folders that use this store, this one first. Also the latest configs of those that
    can't be seen from here, by their files in the register."""
    store, here = STORE.resolve(), Path.cwd().resolve()
    folders, unseen = [here, store.parent.parent], {}
    for file in sorted(REGISTER.glob("[!.]*.json")):
        folders.append(folder := Path(read_field(file, "folder")))
        if not os.access(folder / RESULTS, os.R_OK | os.X_OK):
            unseen[file] = parse_config(read_field(file, "config"), str(file))
    # A copy of a store has a copy of its register, whose projects still use the original.
    others = [
        f for f in dict.fromkeys(folders) if f != here and os.path.realpath(f / STORE) == str(store)
    ]
    return [Path(), *others], unseen


def run_configs(folder: Path) -> dict[Path, Config]:
    """The configs of a project's runs, started or finished."""
    files = sorted(
        file for name in ("run.json", STARTED) for file in (folder / RESULTS).glob(f"*/{name}")
    )
    return {file: _config_in(file) for file in files}


def _config_in(file: Path) -> Config:
    read_field(file, "config")  # which refuses a damaged file
    return config_of_run(file, read_json(file))


def configs_in_use(named: Sequence[Path] = ()) -> dict[Path, Config]:
    """Those named, and for each project that shares the store, its own and its runs'."""
    folders, found = sharers()
    found |= {file: load_config(file) for file in named}
    for folder in folders:
        files = [*folder.glob("auricle.yaml"), *sorted((folder / "config").glob("*.yaml"))]
        found |= {file: load_config(file) for file in files} | run_configs(folder)
    return found


def read_field(record: Path, key: str) -> Any:
    """One field of a run's or a project's JSON file."""
    try:
        return read_json(record)[key]
    except (ValueError, KeyError, TypeError):
        raise AuricleError(
            f"{record} is damaged, so what its run uses is unknown. Run that config again, or "
            "remove the file."
        ) from None
