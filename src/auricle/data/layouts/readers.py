"""Dataset readers. Each says who is in which file, and decodes no image."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from auricle.data.decoding import CAMERA_RAW
from auricle.data.image_formats import is_camera_raw, is_image
from auricle.data.layouts.listing import AWE_ANNOTATIONS, images_among, list_files
from auricle.data.layouts.subject_folders import subject_folders
from auricle.data.spelling import Speller, plain, side_named
from auricle.data.spreadsheets import read_spreadsheet
from auricle.data.subject_ids import read_ids
from auricle.errors import AuricleError
from auricle.files import read_json

Attributes = dict[str, Any]
Describe = Callable[[Path], Attributes | None]  # None for a file that doesn't fit the layout

_AWE_SIDES = {"l": "left", "r": "right"}
_AWE_ATTRIBUTES = {
    "accessories": "accessories",
    "overlap": "overlap",
    "hYaw": "yaw",
    "hPitch": "pitch",
    "hRoll": "roll",
}


@dataclass
class Listing:
    """What a reader found in a dataset: its images, and the files that it skipped."""

    images: list[Attributes] = field(default_factory=list)  # id, path, subject, ...
    skipped: list[dict[str, str]] = field(default_factory=list)  # path, reason
    sources: list[str] = field(default_factory=list)  # every file that the above rest on


def read_layout(
    layout: str, location: Path, pattern: str | None = None, **subject_rules: bool
) -> Listing:
    """List the images of the dataset at `location`, each with its subject.

    `subject_rules` are the dataset's `side_in_subject` and `merge_spellings`.
    """
    listing = _read_as_written(layout, location, pattern)
    return with_subject_rules(listing, **subject_rules) if subject_rules else listing


def with_subject_rules(listing: Listing, **subject_rules: bool) -> Listing:
    """The same images, with the subjects and sides that these rules read from their ids."""
    people = read_ids((image["subject"] for image in listing.images), **subject_rules)
    images = []
    for image in listing.images:
        person, side = people[image["subject"]]
        if side and image.get("side", side) != side:
            raise AuricleError(
                f"{image['path']} has the side {image['side']}, but its subject is "
                f"'{image['subject']}'. Correct one, or turn `side_in_subject` off."
            )
        images.append(image | {"subject": person} | ({"side": side} if side else {}))
    return replace(listing, images=images)


def _read_as_written(layout: str, location: Path, pattern: str | None) -> Listing:
    if not location.exists():
        raise AuricleError(f"{location} does not exist. Check `data_dir` and the dataset's `path`.")
    if layout in ("manifest", "synthetic"):
        return read_manifest(location if location.is_file() else location / "manifest.csv")
    if location.is_file():
        raise AuricleError(f"{location} is a file. Name a folder, or use `layout: manifest`.")
    files = list_files(location)
    images = images_among(files)
    readers: dict[str, Callable[[], Describe]] = {
        "ami": lambda: describe_ami,
        "earvn": lambda: _earvn,
        "awe": lambda: _awe(location),
        "uerc": lambda: _uerc,
        "folders": lambda: subject_folders(images),
        "pattern": lambda: describe_by(pattern or ""),
    }
    describe = readers[layout]()
    listing = Listing(sources=[path.as_posix() for path in files])
    for path in images:
        name = path.as_posix()
        if (attributes := describe(path)) is None:
            listing.skipped.append({"path": name, "reason": f"doesn't fit the {layout} layout"})
        else:
            listing.images.append({"id": name} | attributes | {"path": name})
    raw_files = filter(is_camera_raw, files)
    listing.skipped += [{"path": path.as_posix(), "reason": CAMERA_RAW} for path in raw_files]
    return listing


def describe_ami(path: Path) -> Attributes | None:
    """The subject, side and view in an AMI file's name, or None for another name."""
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
        return read_json(file)

    def describe(path: Path) -> Attributes | None:
        if not re.fullmatch(r"\d{3}", subject := path.parent.name):
            return None
        file = root / path.parent / AWE_ANNOTATIONS
        try:
            person = annotations(file)
            entry = person["data"][path.stem]
            return {
                "id": f"{subject}/{path.name}",
                "subject": subject,
                "side": _AWE_SIDES[entry["d"]],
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


def describe_by(pattern: str) -> Describe:
    """A function that gives a pattern's groups in a file's name, or else in its path."""

    def describe(path: Path) -> Attributes | None:
        match = re.search(pattern, path.name) or re.search(pattern, path.as_posix())
        if not match or not plain(match["subject"] or ""):
            return None
        return _tidy(match.groupdict(default="") | {"subject": plain(match["subject"])}, str(path))

    return describe


def read_manifest(file: Path, required: Sequence[str] = ("path", "subject")) -> Listing:
    """List the images that a manifest names. Its other columns become their attributes."""
    if not file.is_file():
        raise AuricleError(f"{file} does not exist. Set the dataset's `path` to its manifest.")
    listing = Listing(sources=[file.name])
    line_of: dict[str, int] = {}
    table, speller = read_spreadsheet(file, required), Speller(file.parent)
    for line, row in zip(table.index, table.to_dict("records"), strict=True):
        place = f"{file}, line {line}"
        attributes = _tidy({str(k): v for k, v in row.items()}, place)
        path = _listed_path(row["path"], speller, place)
        if line_of.setdefault(path, line) != line:
            raise AuricleError(
                f"{file}: lines {line_of[path]} and {line} both list {path}. Delete one of them."
            )
        listing.images.append({"id": path} | attributes | {"path": path})
        # Other columns may name files too, such as masks.
        listing.sources.append(path)
        for named in filter(is_image, (Path(value.replace("\\", "/")) for value in row.values())):
            listing.sources += map(Path.as_posix, _as_on_disk(named, speller))
    return listing


def _as_on_disk(named: Path, speller: Speller) -> list[Path]:
    try:
        return speller.on_disk(named) or [named]
    except OSError:  # the column may only say where an image came from
        return [named]


def _listed_path(written: str, speller: Speller, place: str) -> str:
    path = Path(written.replace("\\", "/"))
    if PureWindowsPath(written).drive and not (speller.root / path).exists():
        raise AuricleError(
            f"{place}: {written} lies on a Windows drive. Write it relative to the manifest."
        )
    found = speller.on_disk(Path(os.path.normpath(path)))
    if len(found) > 1:
        raise AuricleError(
            f"{place}: {written} could be {found[0]} or {found[1]}. Spell it as the file is named."
        )
    return (found[0] if found else path).as_posix()


def _tidy(attributes: Attributes, place: str) -> Attributes:
    """Spell sides one way, and keep a user's own `id` apart from ours."""
    if "id" in attributes:
        attributes["given_id"] = attributes.pop("id")
    if written := attributes.pop("side", ""):
        if not (side := side_named(written)):
            raise AuricleError(
                f"{place}: the side '{written}' is none of left, right, L and R. "
                "Write one of these, or nothing if it isn't known."
            )
        attributes["side"] = side
    return attributes
