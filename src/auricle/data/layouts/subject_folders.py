"""The `folders` layout: finding the level of a tree whose folders are the subjects."""

from collections.abc import Callable, Iterable
from pathlib import Path

from auricle.data.spelling import plain, side_named

_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def subject_folders(images: list[Path]) -> Callable[[Path], dict[str, str] | None]:
    """A function that gives an image's subject and side from the folders that it lies in.

    Sides may lie inside the subjects' folders or above them, and splits above them.
    """
    levels = folder_levels(images)
    depth = subject_depth(images)
    holds_splits = [len(level) > 1 and _are_splits(level) for level in levels]

    def describe(path: Path) -> dict[str, str] | None:
        folders = path.parts[:-1]
        if len(folders) <= depth:
            return None
        found = {"subject": plain(folders[depth])}
        if sides := list(filter(None, map(side_named, folders[:depth] + folders[depth + 1 :]))):
            found["side"] = sides[-1]
        for name, is_split in zip(folders[:depth], holds_splits, strict=False):
            if is_split:
                found["split"] = _SPLITS[name.lower()]
        return found

    return describe


def subject_depth(images: list[Path]) -> int:
    """How many folders lie above the subjects'."""
    levels = folder_levels(images)
    for depth, names in enumerate(levels):
        below = levels[depth + 1 :]
        only_sides_below = len(below) == 1 and _are_sides(below[0])
        wraps_everything = len(names) == 1 and below and not only_sides_below
        if not (wraps_everything or _are_sides(names) or _are_splits(names)):
            return depth
    return len(levels)


def folder_levels(images: list[Path]) -> list[set[str]]:
    """The folders' names at each depth."""
    folders = {path.parts[:-1] for path in images}
    deepest = max(map(len, folders), default=0)
    return [{parts[depth] for parts in folders if len(parts) > depth} for depth in range(deepest)]


def _are_sides(names: Iterable[str]) -> bool:
    return all(map(side_named, names))


def _are_splits(names: Iterable[str]) -> bool:
    return {name.lower() for name in names} <= _SPLITS.keys()
