"""What auricle has written into a folder of the user's. It replaces or deletes nothing else."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from auricle.errors import AuricleError
from auricle.files import atomic, partial_of, sha256_of

log = logging.getLogger(__name__)

# Each line has a file's name and the checksums that auricle gave it. A name's last line counts.
LIST = ".written.jsonl"
REPLACED = ".replaced"
# In place of a checksum, for a file from a release that kept no list. It may have been edited.
_UNKNOWN = "unknown"


class OutputFolder:
    """A folder that auricle shares with its user. Files are named by their path within it."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise AuricleError(f"{path} is a file. Name a folder to write to.")
        self.path = path
        self._checksums: dict[str, list[str]] = {}
        self.has_list = (path / LIST).is_file()
        for line in (path / LIST).read_bytes().splitlines() if self.has_list else []:
            with suppress(ValueError, TypeError):  # a kill may have cut it short
                name, checksums = json.loads(line)
                self._checksums[name] = list(checksums)

    def take_over(self, names: Iterable[str]) -> None:
        """List files that an earlier release wrote. Replacing one moves it to `.replaced`."""
        for name in names:
            if name not in self._checksums and (self.path / name).is_file():
                self._note(name, [_UNKNOWN])

    def is_users(self, name: str) -> bool:
        """Whether something is there that auricle didn't write, or that was edited since."""
        file, checksums = self.path / name, self._checksums.get(name, [])
        if file.is_symlink() or (file.exists() and not (file.is_file() and checksums)):
            return True
        return file.exists() and _UNKNOWN not in checksums and sha256_of(file) not in checksums

    def require_free(self, names: Iterable[str]) -> None:
        """Refuse to go on if one of these is the user's. Call it before any work."""
        if taken := list(filter(self.is_users, dict.fromkeys(names))):
            why = "has been edited" if self._checksums.get(taken[0]) else "is not auricle's"
            more = f" So would {len(taken) - 1:,} more, such as {taken[1]}." if taken[1:] else ""
            raise AuricleError(
                f"{self.path / taken[0]} {why}, and would be overwritten.{more} Nothing was "
                "changed. Move, rename or delete it, or write to another place."
            )

    def listed_in(self, subfolder: str) -> list[str]:
        """The files that auricle has written directly into a subfolder."""
        listed = (name for name, checksums in self._checksums.items() if checksums)
        return [name for name in listed if Path(name).parent == Path(subfolder)]

    def unlisted_in(self, subfolder: str) -> list[Path]:
        """What the user has put into a subfolder."""
        listed = {self.path / name for name in self.listed_in(subfolder)}
        return [file for file in (self.path / subfolder).glob("[!.]*") if file not in listed]

    def remove(self, name: str) -> None:
        """Delete a file, if it is there and is auricle's."""
        if (self.path / name).exists() and not self.is_users(name):
            self._make_way(name, None)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield a path to write to. It becomes the named file if the block succeeds."""
        self.require_free([name])
        with atomic(self.path / name) as partial:
            yield partial
            self.require_free([name])
            self._make_way(name, partial)

    @contextmanager
    def replacing(self, subfolder: str) -> Iterator[Path]:
        """Yield an empty folder, whose files then take the place of ours in a subfolder."""
        folder = self.path / subfolder
        with partial_of(folder / "files") as made:
            made.mkdir()
            yield made
            new = {f"{subfolder}/{file.name}": file for file in made.iterdir()}
            self.require_free(new)
            for name in self.listed_in(subfolder):
                if name not in new and not self.is_users(name):
                    self._make_way(name, None)
            for name, file in new.items():
                self._make_way(name, file)
                file.replace(self.path / name)
        with suppress(OSError):  # it goes only if it is empty
            folder.rmdir()
        self._shorten_list()

    def _make_way(self, name: str, new: Path | None) -> None:
        """List both the old and the new contents, so that a kill leaves no file unlisted."""
        file = self.path / name
        old = [sha256_of(file)] if file.exists() else []
        coming = [sha256_of(new)] if new else []
        if old and old != coming and _UNKNOWN in self._checksums[name]:
            self._set_aside(name)
        if new is None:
            file.unlink(missing_ok=True)
        self._note(name, sorted({*old, *coming}) if new else [])

    def _set_aside(self, name: str) -> None:
        aside = self.path / REPLACED
        if not aside.exists():
            log.warning("An earlier auricle's files are moved to %s. Delete it if you like.", aside)
        aside.mkdir(mode=0o700, exist_ok=True)
        places = (aside / str(number) / name for number in count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).replace(place)

    def _note(self, name: str, checksums: list[str]) -> None:
        if self._checksums.get(name) != checksums:
            self._checksums[name] = checksums
            with (self.path / LIST).open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([name, checksums]))

    def _shorten_list(self) -> None:
        entries = [json.dumps(entry) for entry in self._checksums.items() if entry[1]]
        with atomic(self.path / LIST) as partial:
            partial.write_text("\n".join(entries), encoding="utf-8")


def require_no_contents(folder: Path) -> None:
    """Refuse a place for a new folder if anything but an empty folder is there."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise AuricleError(f"{folder} exists and would be overwritten. Name a new or empty folder.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a path to make a folder at. It is moved into place only if that is still free."""
    with atomic(folder.resolve()) as partial:
        yield partial
        require_no_contents(folder)


def starts_with_header(file: Path, columns: Sequence[str]) -> bool:
    """Whether a CSV file has just these columns, by which an earlier release's is recognised."""
    if not file.is_file():
        return False
    header = ",".join(columns).encode()
    with file.open("rb") as opened:
        return opened.readline(len(header) + 2).rstrip() == header
