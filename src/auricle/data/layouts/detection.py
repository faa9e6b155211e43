"""Recognising how a user's files lie."""

import os
import re
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from auricle.config.datasets import Dataset
from auricle.config.schema import explain
from auricle.data.image_formats import starts_like_image
from auricle.data.layouts.doubts import TABLE_SUFFIXES, doubts_about_subjects, people_in_names
from auricle.data.layouts.folder_patterns import folders_above_names, pattern_of_folders
from auricle.data.layouts.listing import AWE_ANNOTATIONS, list_images, walk
from auricle.data.layouts.readers import Describe, describe_ami, describe_by
from auricle.data.layouts.subject_folders import subject_folders
from auricle.data.spelling import side_named
from auricle.data.spreadsheets import has_columns
from auricle.data.subject_ids import quoted
from auricle.errors import AuricleError, UnknownSubjects

_ARCHIVE_SUFFIXES = {".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".rar", ".7z"}

# Such as ann_01.jpg, s12-3.png, Ann Lee (2).jpg or 012_L_3.png.
_SUBJECT = r"(?P<subject>[^\d/]*\d+|[^\d/]+?)"
_COUNTER = r"\(?\d+\)?(?:\.\w+)?$"
_SIDE = r"(?P<side>(?i:left|right|l|r))"
_BY_NAME = rf"^{_SUBJECT}[ _-]+(?:{_SIDE}[ _-]*)?{_COUNTER}"
_BY_SIDE_FOLDER_AND_NAME = rf"(?:^|/){_SIDE}/{_SUBJECT}[ _-]+{_COUNTER}"
# What cameras and phones put before their counter names no person.
_CAMERA_PREFIX = re.compile(r"(img|dsc[fn]?|pxl|image|photo|picture|scan)(?![a-z])|\d{8}$", re.I)


def detect_layout(location: Path, layout: str | None = None, pattern: str | None = None) -> Dataset:
    """The dataset's settings: as given, and for the rest as its files suggest."""
    _require_dataset(location)
    if pattern is not None:
        layout = layout or "pattern"
    if layout is None and location.is_dir():
        return _detect_in_folder(location)
    if layout == "manifest" and location.is_dir():
        location = _manifest_in(location, walk(location), list_images(location)) or location
    if layout == "pattern" and pattern is None and location.is_dir():
        images = list_images(location)
        pattern = pattern_of_folders(images) or pattern_of_names(images)
    settings = {"layout": layout or "manifest", "path": location, "pattern": pattern}
    try:
        return Dataset.model_validate(settings)
    except ValidationError as error:
        raise AuricleError(f"Check --layout and --pattern:\n{explain(error, settings)}") from None


def _require_dataset(location: Path) -> None:
    remedy = "Name a folder of images, or a manifest."
    if not location.exists():
        raise AuricleError(f"{location} does not exist. {remedy}")
    if location.is_file() and location.suffix.lower() in _ARCHIVE_SUFFIXES:
        raise AuricleError(f"{location} is an archive. Unpack it, and name its folder.")
    if starts_like_image(location):
        raise UnknownSubjects(f"{location} is a single image.", remedy)


def _detect_in_folder(root: Path) -> Dataset:
    files, images = walk(root), list_images(root)
    if manifest := _manifest_in(root, files, images):
        return Dataset(layout="manifest", path=manifest)
    if not images:
        raise AuricleError(
            f"{root} holds no images. Check the path, unpack any archives in it, and export "
            "a camera's raw files as JPEG or TIFF."
        )
    if _is_ami(images):
        return Dataset(layout="ami", path=root)
    if _mostly(images, _is_earvns):
        return Dataset(layout="earvn", path=root)
    annotated = {path.parent for path in files if path.name == AWE_ANNOTATIONS}
    if _mostly(images, lambda path: path.parent in annotated and _has_number(path, digits=3)):
        return Dataset(layout="awe", path=root)
    # Numbered folders alone could be anyone's.
    is_marked = any(path.name == "public_annotations.csv" for path in files)
    if is_marked and _mostly(images, lambda path: _has_number(path, digits=4)):
        return Dataset(layout="uerc", path=root)

    guessed = _guess_from_paths(root, images)
    describe = describe_by(guessed.pattern) if guessed.pattern else subject_folders(images)
    subjects = _subjects(images, describe)
    doubts = doubts_about_subjects(root, _above(images, files), subjects)
    if not guessed.pattern and (pattern := pattern_of_names(images)):
        doubts = chain(people_in_names(subjects, _subjects(images, describe_by(pattern))), doubts)
    if doubt := next(doubts, None):
        raise UnknownSubjects(
            f"The paths in {root} suggest the subjects {quoted(sorted(set(subjects.values())))}. "
            f"{doubt}",
            f"To take them all the same, add --layout {guessed.layout}.",
        )
    return guessed


def _subjects(images: list[Path], describe: Describe) -> dict[Path, str]:
    return {path: found["subject"] for path in images if (found := describe(path))}


def _above(images: list[Path], files: list[Path]) -> list[Path]:
    """The files in a folder that has all the images below it."""
    top = Path(os.path.commonpath([path.parent for path in images] or [Path()]))
    return [path for path in files if top.is_relative_to(path.parent)]


def _guess_from_paths(root: Path, images: list[Path]) -> Dataset:
    if pattern := pattern_of_folders(images):
        return Dataset(layout="pattern", path=root, pattern=pattern)
    subjects = set(_subjects(images, subject_folders(images)).values())
    may_be_named = len(subjects) < 2 or folders_above_names(images)
    if may_be_named and (pattern := pattern_of_names(images)):
        return Dataset(layout="pattern", path=root, pattern=pattern)
    if subjects:
        return Dataset(layout="folders", path=root)
    raise UnknownSubjects(
        f"Nothing in {root} says who is in which image, such as {images[0]}.",
        "Make a folder for each subject, list the images in a manifest.csv with the columns path "
        r"and subject, or describe their names, as in --pattern '^(?P<subject>\d+)_'.",
    )


def _manifest_in(root: Path, files: list[Path], images: list[Path]) -> Path | None:
    """A table of paths and subjects, in a folder that has all the images below it."""
    tables = [
        root / path for path in _above(images, files) if path.suffix.lower() in TABLE_SUFFIXES
    ]
    manifests = [table for table in tables if table.name.lower() == "manifest.csv"] or [
        table for table in tables if has_columns(table, ["path", "subject"])
    ]
    if len(manifests) > 1:
        raise AuricleError(
            f"{manifests[0]} and {manifests[1]} could both be the manifest. "
            "Name one of them in place of the folder."
        )
    return manifests[0] if manifests else None


def _is_ami(images: list[Path]) -> bool:
    named = {path: found["subject"] for path in images if (found := describe_ami(path))}
    # Where each subject has a folder of its own, `folders` also places the renamed images.
    places = {(path.parent, subject) for path, subject in named.items()}
    folders_tell = len({folder for folder, _ in places}) == len(places)
    return len(named) == len(images) or (len(named) > len(images) / 2 and not folders_tell)


def _is_earvns(path: Path) -> bool:
    return bool(re.fullmatch(r"\d{3}\..+/\d{3} \(\d+\)", f"{path.parent.name}/{path.stem}"))


def _has_number(path: Path, digits: int) -> bool:
    return len(path.parent.name) == digits and path.parent.name.isdecimal()


def pattern_of_names(images: list[Path]) -> str | None:
    """A pattern for names such as `ann_01.jpg`, if most are like that and name several people."""
    paths = [path.as_posix() for path in images]
    if folders := folders_above_names(images):
        name = rf"{_SUBJECT}[ _-]+{_COUNTER}" if "<side>" in folders else _BY_NAME[1:]
        pattern, names = folders + name, paths
    elif all(side_named(path.parent.name) for path in images):
        pattern, names = _BY_SIDE_FOLDER_AND_NAME, paths
    else:
        pattern, names = _BY_NAME, [path.name for path in images]
    subjects = [match["subject"] for name in names if (match := re.search(pattern, name))]
    names_no_one = all(map(side_named, subjects)) or any(map(_CAMERA_PREFIX.match, subjects))
    are_people = len(set(subjects)) > 1 and not names_no_one
    return pattern if are_people and len(subjects) > len(images) / 2 else None


def _mostly(images: list[Path], fits: Callable[[Path], bool]) -> bool:
    return sum(map(fits, images)) > len(images) / 2
