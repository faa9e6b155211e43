"""Patterns for trees with levels that the `folders` layout would take for subjects, or ignore."""

import re
from pathlib import Path

from auricle.data.layouts.subject_folders import folder_levels, subject_depth
from auricle.data.spelling import side_named, split_named

_SITTING = re.compile(r"(session|sitting|visit|day)[ _-]?\d+", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def pattern_of_folders(images: list[Path]) -> str | None:
    """A pattern for trees such as `gallery/ann/`, `session1/ann/` or `ann/train/`.

    It is None where `folders` reads all that the tree says, or no folder is a subject's.
    """
    roles = _roles(images)
    if "subject" not in roles:
        return None
    depth = roles.index("subject")
    if depth <= subject_depth(images) and {"split", "sitting"}.isdisjoint(roles[depth:]):
        return None
    # Some subjects may lack the levels below theirs.
    below = "".join(f"(?:{_level(role)})?" for role in roles[depth + 1 :])
    return "^" + "".join(map(_level, roles[: depth + 1])) + below


def folders_above_names(images: list[Path]) -> str | None:
    """The start of a pattern for a tree such as `train/ann_01.jpg`, with no subjects' folders."""
    roles = _roles(images)
    is_marked = "subject" not in roles and {"split", "sitting"} & set(roles)
    return "^" + "".join(map(_level, roles)) if is_marked else None


def _roles(images: list[Path]) -> list[str | None]:
    """What the folders at each depth stand for, or None if for nothing new."""
    roles: list[str | None] = []
    for names in folder_levels(images):
        # Dates above the subjects' level may also be a dataset's only folders.
        is_dated = "subject" in roles and all(map(_DATE.fullmatch, names))
        role = "sitting" if is_dated else _role(names)
        roles.append(None if role in roles else role)
    return roles


def _role(names: set[str]) -> str | None:
    splits = set(map(split_named, names))
    if all(map(side_named, names)):
        return "side"
    if "train" in splits and len(splits) > 1 and None not in splits:
        return "split"
    if len(names) == 1:
        return None
    return "sitting" if all(map(_SITTING.fullmatch, names)) else "subject"


def _level(role: str | None) -> str:
    return f"(?P<{role}>[^/]+)/" if role else "[^/]+/"
