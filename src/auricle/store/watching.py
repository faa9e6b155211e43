"""Noticing changes to files that a config names: weights, labels, users' code and outputs."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from auricle.data.layouts.listing import walk
from auricle.errors import AuricleError
from auricle.plan.jobs import Watched, digest
from auricle.store.checksums import record_sources, recorded_checksums
from auricle.store.source_changes import Changes, changes_since


def record_files(watched: Watched, out: Path) -> None:
    """Write the checksums of the watched files to the folder `out`."""
    for number, (root, names) in enumerate(_groups(watched)):
        record_sources(root, names, _record(out, number), whole_folder=False)


def changes_to(watched: Watched, out: Path) -> Changes:
    """How they differ. A required file that has gone is an error, and no change."""
    found = Changes([], [], [])
    for number, (root, names) in enumerate(_groups(watched)):
        if not (record := _record(out, number)).exists():  # a new place to look for labels
            found.added.extend(names)
            continue
        for kind, more in zip(found, changes_since(root, record, names), strict=True):
            kind.extend(more)
    return found


def files_of(watched: Watched) -> list[Path]:
    """The watched files that exist now."""
    return [root / name for root, names in _groups(watched) for name in names]


def checksum(out: Path) -> str:
    """One checksum of the recorded files' names and contents."""
    return digest(list(map(recorded_checksums, sorted(out.glob("sources-*.json")))))


def _record(out: Path, number: int) -> Path:
    return out / f"sources-{number}.json"


def _groups(watched: Watched) -> list[tuple[Path, list[str]]]:
    """Names within a folder, so that moving the folder changes nothing."""
    for path in watched.required:
        if not path.expanduser().exists():
            raise AuricleError(f"{path} does not exist. Put it back, or correct the config.")
    paths = [path.expanduser() for path in [*watched.required, *watched.optional]]
    groups = [
        (path.parent, [path.name]) if path.is_file() else (path, _within(path, watched.suffix))
        for path in paths
    ]
    return [*groups, (Path(), _local_code(watched.module))] if watched.module else groups


def _within(folder: Path, suffix: str) -> list[str]:
    files = walk(folder) if folder.is_dir() else []
    matching = (file for file in files if file.name.endswith((suffix, suffix.upper())))
    return [file.as_posix() for file in matching if "__pycache__" not in file.parts]


def _local_code(module: str) -> list[str]:
    """The files in the working folder that importing a module may run."""
    found: set[Path] = set()
    due = [module.split(".")]
    while due:
        parts = due.pop()
        for stem in (Path(*parts[: n + 1]) for n in range(len(parts))):
            for file in {stem.with_suffix(".py"), stem / "__init__.py"} - found:
                if file.is_file():
                    found.add(file)
                    due += _imports(file)
    return sorted(file.as_posix() for file in found)


def _imports(file: Path) -> Iterator[list[str]]:
    nodes: Sequence[ast.AST] = []
    with suppress(SyntaxError, ValueError):  # running it will tell the user
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = [*file.parts[: -node.level], *(node.module.split(".") if node.module else [])]
            yield from ([*package, alias.name] for alias in node.names)
