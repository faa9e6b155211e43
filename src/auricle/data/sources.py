"""Recording the contents of users' files, and telling how they differ from such a record."""

import errno
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from auricle.data.digests import Digests
from auricle.data.image_formats import is_image
from auricle.data.layouts.listing import list_files
from auricle.data.spelling import Speller
from auricle.errors import AuricleError
from auricle.files import read_json, write_json


class Changes(NamedTuple):
    """The names of the files that differ from a record."""

    added: list[str]
    edited: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return any(map(len, self))

    def __str__(self) -> str:
        kinds = ((kind, names) for kind, names in self._asdict().items() if names)
        return ", ".join(
            f"{names[0]} {kind}" if len(names) == 1 else f"{len(names):,} {kind} such as {names[0]}"
            for kind, names in kinds
        )


def record_sources(root: Path, files: Iterable[str], record: Path, *, whole_folder: bool) -> None:
    """Note the files that a job rests on. With `whole_folder`, a new file counts as a change."""
    with Digests(root) as digests:
        states = {name: _state(root, name, digests) for name in files}
    write_json(record, {"whole_folder": whole_folder, "files": states})


def recorded_checksums(record: Path) -> dict[str, str | None]:
    """Each recorded file's checksum, or None for one that didn't exist."""
    return _checksums(read_json(record))


def checksums_in(index: Path | None) -> dict[str, str]:
    """Each file's SHA-256 as an `index` job noted it, if there is such a job."""
    noted = recorded_checksums(index / "sources.json") if index else {}
    return {path: checksum for path, checksum in noted.items() if checksum}


def sources_changed(root: Path, record: Path) -> bool:
    """Whether any content differs from the record. Files that were only moved or touched don't."""
    return bool(changes_since(root, record))


def changes_since(root: Path, record: Path, names: Collection[str] | None = None) -> Changes:
    """How the files differ from the record. `names` are the files that count now, if known.

    Data that has gone altogether, or can't be read, is an error and no change.
    """
    recorded = read_json(record)
    before = _checksums(recorded)
    if names is None and recorded["whole_folder"]:
        names = [path.as_posix() for path in list_files(root)]
        if not names:
            raise _no_images(root)
    with Digests(root) as digests:
        now = {
            name: _checksum(root, name, digests) for name in (before if names is None else names)
        }
    differing = [name for name in before | now if before.get(name) != now.get(name)]
    changes = Changes(
        added=[name for name in differing if not before.get(name)],
        edited=[name for name in differing if before.get(name) and now.get(name)],
        removed=[name for name in differing if not now.get(name)],
    )
    if names is not None:
        return changes
    # They are a manifest's.
    has_images = any(checksum and is_image(Path(name)) for name, checksum in now.items())
    if changes.removed and not changes.edited and not has_images:
        raise _no_images(root)
    speller = Speller(root)  # a missing file may have come back under another spelling
    absent = (name for name, checksum in before.items() if not checksum and not now[name])
    changes.added.extend(name for name in absent if _is_spelled_otherwise(speller, name))
    return changes


def _is_spelled_otherwise(speller: Speller, name: str) -> bool:
    try:
        return any((speller.root / each).is_file() for each in speller.on_disk(Path(name)))
    except OSError:  # a column may only say where an image came from
        return False


def _checksums(recorded: dict[str, Any]) -> dict[str, str | None]:
    return {name: state and state[2] for name, state in recorded["files"].items()}


def _state(root: Path, name: str, digests: Digests) -> list[int | str] | None:
    if (checksum := _checksum(root, name, digests)) is None:
        return None  # decoding lists the file with its reason
    status = (root / name).stat()
    return [status.st_size, status.st_mtime_ns, checksum]


def _checksum(root: Path, name: str, digests: Digests) -> str | None:
    try:
        return digests.of(name)
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP):  # which names no file
            return None
        raise AuricleError(
            f"{root / name} can't be read: {error.strerror}. Nothing was changed. Check its "
            "permissions and its disk, or take it out of the dataset."
        ) from None


def _no_images(root: Path) -> AuricleError:
    return AuricleError(
        f"{root} holds no images, so the work done on this dataset is left as it is. "
        "Check `data_dir` and the dataset's `path`, or unpack it there."
    )
