"""Where a dataset can be read in two ways: which was taken, and how to choose the other."""

from collections.abc import Iterator
from pathlib import Path

from auricle.config.datasets import Dataset
from auricle.data.layouts.readers import Listing
from auricle.data.layouts.subject_folders import subject_depth
from auricle.data.spelling import side_named
from auricle.data.subject_ids import quoted, read_as_ears, read_ids, spelled_alike


def other_readings(dataset: Dataset, as_written: Listing, *, is_guessed: bool) -> Iterator[str]:
    """A warning for each choice that a user may want made the other way.

    `as_written` is the listing before the dataset's subject rules. `is_guessed` is of its pattern.
    """
    if dataset.pattern and is_guessed:
        yield _guessed_pattern(dataset.pattern, as_written)
    if dataset.layout == "folders":
        yield from _nested_folders(as_written)
    ids = sorted({image["subject"] for image in as_written.images})
    if dataset.side_in_subject:
        yield from read_as_ears(ids)
    people = (
        ear.person for ear in read_ids(ids, side_in_subject=bool(dataset.side_in_subject)).values()
    )
    if dataset.merge_spellings and (groups := spelled_alike(people)):
        yield (
            f"Ids such as {quoted(groups[0])} are read as one person, in {len(groups):,} of the "
            "subjects. If they are different people, leave --merge-spellings out."
        )


def _guessed_pattern(pattern: str, listing: Listing) -> str:
    first = min(listing.images, key=lambda image: image["id"])
    shows = f"{first['path']} shows '{first['subject']}'"
    if "<subject>[^/]+)/" in pattern:
        return (
            f"The folders are read as '{pattern}': {shows}. If that is wrong, give another "
            "--pattern, or --layout folders."
        )
    return (
        f"Subjects are guessed from the files' names: {shows}. If that is wrong, give a --pattern."
    )


def _nested_folders(listing: Listing) -> Iterator[str]:
    """Folders inside a subject's may be sittings, or may be the real subjects."""
    paths = [Path(image["path"]) for image in listing.images]
    depth = subject_depth(paths)
    for path in paths:
        if not all(map(side_named, path.parts[depth + 1 : -1])):
            deeper = "^" + "[^/]+/" * (depth + 1) + "(?P<subject>[^/]+)/"
            yield (
                f"{path} counts as subject '{path.parts[depth]}', whose folder holds further "
                f"folders. If those are the subjects, add --pattern '{deeper}'."
            )
            return
