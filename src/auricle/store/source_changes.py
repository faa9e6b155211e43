"""How the user's files differ from those that a job recorded."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from auricle.data.image_formats import is_image
from auricle.data.layouts.listing import list_files
from auricle.data.spelling import Speller
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.store.checksums import checksum_of_source, checksums_of
from auricle.store.digests import Digests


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


def changes_since(root: Path, record: Path, names: Collection[str] | None = None) -> Changes:
    """How the files differ from the record. `names` are the files that count now, if known.

    Data that has gone altogether, or can't be read, is an error and no change.
    """
    recorded = read_json(record)
    before = checksums_of(recorded)
    if names is None and recorded["whole_folder"]:
        names = [path.as_posix() for path in list_files(root)]
        if not names:
            raise _no_images(root)
    with Digests(root) as digests:
        now = {
            name: checksum_of_source(root, name, digests)
            for name in (before if names is None else names)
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


def _no_images(root: Path) -> AuricleError:
    return AuricleError(
        f"{root} holds no images, so the work done on this dataset is left as it is. "
        "Check `data_dir` and the dataset's `path`, or unpack it there."
    )
