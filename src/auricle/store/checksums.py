"""The checksums of the user's files that a job rests on."""

import errno
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.store.digests import Digests


def record_sources(root: Path, files: Iterable[str], record: Path, *, whole_folder: bool) -> None:
    """Note the files that a job rests on. With `whole_folder`, a new file counts as a change."""
    with Digests(root) as digests:
        states = {name: _state(root, name, digests) for name in files}
    write_json(record, {"whole_folder": whole_folder, "files": states})


def recorded_checksums(record: Path) -> dict[str, str | None]:
    """Each recorded file's checksum, or None for one that didn't exist."""
    return checksums_of(read_json(record))


def checksums_in(index: Path | None) -> dict[str, str]:
    """Each file's SHA-256 as an `index` job noted it, if there is such a job."""
    noted = recorded_checksums(index / "sources.json") if index else {}
    return {path: checksum for path, checksum in noted.items() if checksum}


def checksums_of(recorded: dict[str, Any]) -> dict[str, str | None]:
    """Those in the contents of a record."""
    return {name: state and state[2] for name, state in recorded["files"].items()}


def _state(root: Path, name: str, digests: Digests) -> list[int | str] | None:
    if (checksum := checksum_of_source(root, name, digests)) is None:
        return None  # decoding lists the file with its reason
    status = (root / name).stat()
    return [status.st_size, status.st_mtime_ns, checksum]


def checksum_of_source(root: Path, name: str, digests: Digests) -> str | None:
    """None for a file that doesn't exist. One that can't be read is an error."""
    try:
        return digests.of(name)
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP):  # which names no file
            return None
        raise AuricleError(
            f"{root / name} can't be read: {error.strerror}. Nothing was changed. Check its "
            "permissions and its disk, or take it out of the dataset."
        ) from None
