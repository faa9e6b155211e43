"""The record in each folder of the store: what the folder holds, and what it was made from."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from auricle.errors import AuricleError
from auricle.files import atomic, read_json, sha256_of, write_json
from auricle.plan.jobs import digest
from auricle.store.checksums import recorded_checksums
from auricle.store.digests import Digests

RECORD = ".record.json"
NOTES = "job.json"
MODEL_CHECKSUM = "checksum.json"  # in an imported model: of all that decides its embeddings
# They say when, where and from where, which is no part of the result.
_ABOUT = (NOTES, "origin.json")


@dataclass(frozen=True)
class Record:
    """It is written into a folder before that is published, so the two appear together."""

    files: dict[str, str]  # each one's SHA-256
    digest: str  # of the result, and so the same for the same result
    read: dict[str, str]  # the parents' digests by their keys, and the corrections that it has
    notes: dict[str, Any] = field(default_factory=dict)  # of a kept model: how it was made

    @classmethod
    def of(cls, folder: Path, read: Mapping[str, str], known: Mapping[str, str] = {}) -> Self:
        """A record of the files that the folder holds now, some of whose checksums are `known`."""
        files = {name: known.get(name) or sha256_of(folder / name) for name in _names(folder)}
        result = {
            name: recorded_checksums(folder / name) if _lists_sources(name) else checksum
            for name, checksum in files.items()
            if name not in _ABOUT
        }
        return cls(files, digest(result), dict(read))

    def write(self, folder: Path) -> None:
        """Put it into its folder."""
        with atomic(folder / RECORD) as partial:
            write_json(partial, asdict(self) | {"checksum": digest(asdict(self))})

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        """A folder's record, or None if that is missing or damaged."""
        try:
            fields = json.loads((folder / RECORD).read_bytes())
            return cls(**fields) if fields.pop("checksum") == digest(fields) else None
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return None


def predates_records(folder: Path) -> bool:
    """Whether a job's folder was made by a version of auricle that wrote no records."""
    try:
        return not (folder / RECORD).exists() and "digest" not in read_json(folder / NOTES)
    except (OSError, ValueError, TypeError):
        return False


def damaged_files(folder: Path, *, recall: bool = True) -> list[Path]:
    """The files that are missing or differ from the record. `recall` is as for `Digests`."""
    if (record := Record.find(folder)) is None:
        return [folder / RECORD]
    with Digests(folder, recall=recall) as digests:
        return [folder / name for name, each in record.files.items() if digests.of(name) != each]


def require_whole(folder: Path, *, recall: bool = True) -> None:
    """Refuse a folder of the store that has a damaged file."""
    if not predates_records(folder) and (damaged := damaged_files(folder, recall=recall)):
        advice = "Run" if recall else "Run `auricle clean --check` and then"
        raise AuricleError(f"{damaged[0]} is damaged. {advice} the workflow again, to remake it.")


def _names(folder: Path) -> list[str]:
    files = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted(file.as_posix() for file in files if not file.name.startswith("."))


def _lists_sources(name: str) -> bool:
    """Such a file also holds users' files' times."""
    return name == "sources.json" or (name.startswith("sources-") and name.endswith(".json"))
