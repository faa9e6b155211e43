"""Dataset readers. Each says who is in which file, and opens no picture."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from auricle.data.listing import is_picture, list_files
from auricle.data.spreadsheets import read_spreadsheet
from auricle.errors import AuricleError

Attributes = dict[str, Any]
Describe = Callable[[Path], Attributes | None]  # None for a file that doesn't fit the layout

_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_AWE_ATTRIBUTES = {
    "accessories": "accessories",
    "overlap": "overlap",
    "hYaw": "yaw",
    "hPitch": "pitch",
    "hRoll": "roll",
}


@dataclass
class Listing:
    pictures: list[Attributes] = field(default_factory=list)  # id, path, subject, ...
    skipped: list[dict[str, str]] = field(default_factory=list)  # path, reason
    sources: list[str] = field(default_factory=list)  # every file that the above rest on


def read_layout(layout: str, location: Path, pattern: str | None = None) -> Listing:
    if not location.exists():
        raise AuricleError(f"{location} does not exist. Check `data_dir` and the dataset's `path`.")
    if layout in ("manifest", "synthetic"):
        return read_manifest(location if location.is_file() else location / "manifest.csv")
    if location.is_file():
        raise AuricleError(f"{location} is a file. Name a folder, or use `layout: manifest`.")
    files = list_files(location)
    pictures = list(filter(is_picture, files))
    readers: dict[str, Callable[[], Describe]] = {
        "ami": lambda: _ami,
        "earvn": lambda: _earvn,
        "awe": lambda: _awe(location),
        "uerc": lambda: _uerc,
        "folders": lambda: _folders(pictures),
        "pattern": lambda: _pattern(pattern or ""),
    }
    describe = readers[layout]()
    listing = Listing(sources=[path.as_posix() for path in files])
    for path in pictures:
        name = path.as_posix()
        if (attributes := describe(path)) is None:
            listing.skipped.append({"path": name, "reason": f"doesn't fit the {layout} layout"})
        else:
            listing.pictures.append({"id": name} | attributes | {"path": name})
    return listing


def _ami(path: Path) -> Attributes | None:
    match = re.fullmatch(r"(\d{3})_(front|back|up|down|left|right|zoom)_ear", path.stem.lower())
    if not match:
        return None
    subject, view = match.groups()
    # `left` and `right` are turns of the head; only `back` shows the left ear.
    side = "left" if view == "back" else "right"
    return {"id": path.name, "subject": subject, "side": side, "view": view}


def _earvn(path: Path) -> Attributes | None:
    # The folder decides, as some files carry another subject's number. The id leaves out
    # the person's name, which follows the number.
    if not (match := re.match(r"(\d{3})(\D|$)", path.parent.name)):
        return None
    subject = match[1]
    gender = "m" if int(subject) <= 98 else "f"
    return {"id": f"{subject}/{path.name}", "subject": subject, "gender": gender}


def _awe(root: Path) -> Describe:
    @cache
    def annotations(file: Path) -> Any:
        return json.loads(file.read_bytes())

    def describe(path: Path) -> Attributes | None:
        if not re.fullmatch(r"\d{3}", subject := path.parent.name):
            return None
        file = root / path.parent / "annotations.json"
        try:
            person = annotations(file)
            entry = person["data"][path.stem]
            return {
                "id": f"{subject}/{path.name}",
                "subject": subject,
                "side": _SIDES[entry["d"]],
                "gender": str(person["gender"]),
                "ethnicity": str(person["ethnicity"]),
                **{ours: str(entry[theirs]) for theirs, ours in _AWE_ATTRIBUTES.items()},
            }
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise AuricleError(
                f"{file} doesn't describe {path.name} ({error!r}). Restore it from AWE's archive."
            ) from None

    return describe


def _uerc(path: Path) -> Attributes | None:
    if not re.fullmatch(r"\d{4}", subject := path.parent.name):
        return None
    return {"id": f"{subject}/{path.name}", "subject": subject}


def _folders(pictures: list[Path]) -> Describe:
    """A folder for each subject, perhaps with `left` and `right` inside and others on top."""

    def wraps_everything(depth: int) -> bool:
        deeper = [path.parts for path in pictures if len(path.parts) > depth + 1]
        below = {parts[depth + 1].lower() for parts in deeper if len(parts) > depth + 2}
        return len({parts[depth] for parts in deeper}) == 1 and bool(below - _SIDES.keys())

    depth = 0
    while wraps_everything(depth):
        depth += 1

    def describe(path: Path) -> Attributes | None:
        if not (folders := path.parts[depth:-1]):
            return None
        sides = [_SIDES[name.lower()] for name in folders[1:] if name.lower() in _SIDES]
        return {"subject": folders[0]} | ({"side": sides[0]} if sides else {})

    return describe


def _pattern(pattern: str) -> Describe:
    def describe(path: Path) -> Attributes | None:
        match = re.search(pattern, path.name) or re.search(pattern, path.as_posix())
        if not match or not match["subject"]:
            return None
        return _tidy(match.groupdict(default=""), str(path))

    return describe


def read_manifest(file: Path, required: Sequence[str] = ("path", "subject")) -> Listing:
    if not file.is_file():
        raise AuricleError(f"{file} does not exist. Set the dataset's `path` to its manifest.")
    listing = Listing(sources=[file.name])
    line_of: dict[str, int] = {}
    table = read_spreadsheet(file, required)
    for line, (_, row) in zip(table.index, table.iterrows(), strict=True):
        attributes = _tidy({str(k): v for k, v in row.items()}, f"{file}, line {line}")
        path = Path(row["path"].replace("\\", "/")).as_posix()
        if line_of.setdefault(path, line) != line:
            raise AuricleError(
                f"{file}: lines {line_of[path]} and {line} both list {path}. Delete one of them."
            )
        listing.pictures.append({"id": path} | attributes | {"path": path})
        # Other columns may name files too, such as masks.
        named = (value.replace("\\", "/") for value in row)
        listing.sources += [path, *(name for name in named if is_picture(Path(name)))]
    return listing


def _tidy(attributes: Attributes, place: str) -> Attributes:
    """Spell sides one way, and keep a user's own `id` apart from ours."""
    if "id" in attributes:
        attributes["given_id"] = attributes.pop("id")
    if side := attributes.pop("side", ""):
        if side.lower() not in _SIDES:
            raise AuricleError(f"{place}: the side '{side}' is none of left, right, L and R.")
        attributes["side"] = _SIDES[side.lower()]
    return attributes
