"""Finding people who are in two datasets, whose ids need not follow one scheme."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from auricle.data.spelling import folded
from auricle.errors import AuricleError
from auricle.studies.audit import AuditedSet

_SHOWN = 5


def compare_people(tested: AuditedSet, seen: Sequence[AuditedSet]) -> list[str]:
    """Raise an error if a test set surely shares people with a set of another dataset.

    Two datasets may each count their subjects from 1, so equal ids alone give only a warning.
    """
    warnings = []
    for fitted in seen:
        leak = f"{tested.name} is held out, but something is fitted on {fitted.name}"
        are_known = tested.people and fitted.people
        if shared := _by_scheme(tested, fitted):
            raise AuricleError(
                f"{leak}, which has the same people: {_some(shared)}. Use separate `parts`, or "
                "for synthetic data another `seed`."
            )
        if not are_known and (shared := sorted(set(_by_files(tested, fitted)))):
            raise AuricleError(
                f"{leak}, which takes the same subjects' images from the same folders: "
                f"{_some(shared)}. Leave them out of one with `parts`. If they are different "
                "people, give each dataset its own name under `people`."
            )
        ids = set(map(_loosely, fitted.manifest["subject"].unique()))
        alike = sorted(s for s in tested.manifest["subject"].unique() if _loosely(s) in ids)
        if alike and not are_known:
            warnings.append(
                f"{leak}, which also has the subjects {_some(alike)}. If they are the same people, "
                "the figures are too good. Say so by giving both datasets the same `people`, or "
                "rule it out by giving each its own."
            )
    return list(dict.fromkeys(warnings))


def _by_scheme(tested: AuditedSet, fitted: AuditedSet) -> list[str]:
    """The test subjects whose ids are known to mean the same people in the other set."""

    def people(each: AuditedSet) -> dict[tuple[str, tuple[str, ...]], str]:
        subjects = each.manifest["subject"].unique() if each.people else []
        persons = ((each.person(subject, each.people), subject) for subject in subjects)
        return {(scheme, _loosely(name)): subject for (scheme, name), subject in persons}

    others = people(fitted)
    return sorted(subject for person, subject in people(tested).items() if person in others)


def _by_files(tested: AuditedSet, fitted: AuditedSet) -> Iterator[str]:
    """The test subjects who have a file, or a folder that is theirs, in the other set."""
    ours, theirs = _owners(tested), _owners(fitted)
    yield from (ours[file] for file in ours.keys() & theirs.keys())
    our_folders, their_folders = _by_folder(ours), _by_folder(theirs)
    for folder in our_folders.keys() & their_folders.keys():
        here, there = our_folders[folder], set(map(_loosely, their_folders[folder]))
        is_one_persons = len(here) == len(there) == 1
        for subject in here:
            name = _loosely(subject)
            # Two lists of one flat folder may each have numbered their classes anew.
            is_same = name in there and (is_one_persons or not subject.isdecimal())
            is_renamed = is_one_persons and _loosely(Path(folder).name) in {name, *there}
            if is_same or is_renamed:
                yield subject


def _owners(images: AuditedSet) -> dict[str, str]:
    """Each file's subject, by where the file really lies."""
    rows = zip(images.manifest["path"], images.manifest["subject"], strict=True)
    return {os.path.realpath(images.root / path): subject for path, subject in rows}


def _by_folder(owners: dict[str, str]) -> dict[str, set[str]]:
    folders = defaultdict(set)
    for file, subject in owners.items():
        folders[file.rpartition(os.sep)[0]].add(subject)
    return folders


def _loosely(subject: str) -> tuple[str, ...]:
    """The same for `Ann_Lee` and `ann lee`, and for `007` and `7`."""
    words = re.findall(r"\d+|[^\s\d_.-]+", folded(subject))
    return tuple(word.lstrip("0") if word.isdecimal() else word for word in words) or (subject,)


def _some(subjects: Sequence[str]) -> str:
    more = f" and {len(subjects) - _SHOWN:,} more" if len(subjects) > _SHOWN else ""
    return ", ".join(subjects[:_SHOWN]) + more
