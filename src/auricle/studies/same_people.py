"""Finding people who are on both sides of a split, under ids that need not be equal."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from auricle.data.subject_ids import is_name, likely_people, quoted
from auricle.errors import AuricleError
from auricle.studies.audit import AuditedSet

_SHOWN = 5


def compare_people(tested: AuditedSet, seen: Sequence[AuditedSet]) -> list[str]:
    """Raise an error if a test set likely shares people with a set that something is fitted on.

    Two datasets may each count their subjects from 1, so equal numbers give only a warning.
    """
    warnings = []
    for fitted in seen:
        leak = f"{tested.name} is held out, but something is fitted on {fitted.name}"
        if fitted.dataset == tested.dataset:
            _require_one_id_each(tested, fitted, leak)
        elif tested.people and fitted.people:
            _require_others(tested, fitted, leak)
        else:
            warnings += _compare_unknown_people(tested, fitted, leak)
    return list(dict.fromkeys(warnings))


def _require_one_id_each(tested: AuditedSet, fitted: AuditedSet, leak: str) -> None:
    """Equal ids within a dataset are the main audit's to find."""
    for rule, ruled_out in (
        ("merge_spellings", [*tested.ruled_out, "side_in_subject"]),
        ("side_in_subject", tested.ruled_out),
    ):
        shared = _shared(_subjects(tested), _subjects(fitted), ruled_out)
        if pairs := [(ours, theirs) for ours, theirs, _ in shared if ours != theirs]:
            raise AuricleError(
                f"{leak}, and {quoted(ours for ours, _ in pairs)} may be the same people as its "
                f"{quoted(theirs for _, theirs in pairs)}. If they are, give the dataset `{rule}: "
                f"true`, and list each person in one part. If not, give it `{rule}: false`."
            )


def _require_others(tested: AuditedSet, fitted: AuditedSet, leak: str) -> None:
    """For two datasets whose ids follow known schemes."""
    ours, theirs = _by_scheme(tested), _by_scheme(fitted)
    ruled_out = [rule for rule in tested.ruled_out if rule in fitted.ruled_out]
    shared = [
        ours[scheme][name]
        for scheme in ours.keys() & theirs.keys()
        for name, _, _ in _shared(list(ours[scheme]), list(theirs[scheme]), ruled_out)
    ]
    if shared:
        raise AuricleError(
            f"{leak}, which has the same people: {_some(sorted(shared))}. Use separate `parts`, or "
            "for synthetic data another `seed`."
        )


def _compare_unknown_people(tested: AuditedSet, fitted: AuditedSet, leak: str) -> list[str]:
    if in_same_folders := sorted(set(_by_files(tested, fitted))):
        raise AuricleError(
            f"{leak}, which takes the same subjects' images from the same folders: "
            f"{_some(in_same_folders)}. Leave them out of one with `parts`. If they are different "
            "people, give each dataset its own name under `people`."
        )
    shared = _shared(_subjects(tested), _subjects(fitted))
    if named := [subject for subject, _, person in shared if is_name(person)]:
        raise AuricleError(
            f"{leak}, which also has the subjects {_some(named)}. If they are the same people, "
            "leave them out of one with `parts`. If not, give each dataset its own name under "
            "`people`."
        )
    if not shared:
        return []
    return [
        f"{leak}, which also has the subjects {_some([subject for subject, *_ in shared])}. If "
        "they are the same people, the figures are too good. Say so by giving both datasets the "
        "same `people`, or rule it out by giving each its own."
    ]


def _shared(
    ours: Sequence[str], theirs: Sequence[str], ruled_out: Sequence[str] = ()
) -> list[tuple[str, str, str]]:
    """Each of our ids that may be one of their people, with their id and the person's key."""
    people = likely_people([*ours, *theirs], ruled_out)
    their_ids = {people[name]: name for name in theirs}
    found = (name for name in sorted(ours) if people[name] in their_ids)
    return [(name, their_ids[people[name]], people[name]) for name in found]


def _subjects(images: AuditedSet) -> list[str]:
    return images.manifest["subject"].unique().tolist()


def _by_scheme(images: AuditedSet) -> dict[str, dict[str, str]]:
    """For each scheme, the set's subjects by their ids in it."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for subject in _subjects(images):
        scheme, name = images.person(subject, images.people)
        found[scheme][name] = subject
    return found


def _by_files(tested: AuditedSet, fitted: AuditedSet) -> Iterator[str]:
    """The test subjects who have a file, or a folder that is theirs, in the other set."""
    ours, theirs = _owners(tested), _owners(fitted)
    yield from (ours[file] for file in ours.keys() & theirs.keys())
    our_folders, their_folders = _by_folder(ours), _by_folder(theirs)
    for folder in our_folders.keys() & their_folders.keys():
        here, there = list(our_folders[folder]), list(their_folders[folder])
        is_one_persons = len(here) == len(there) == 1
        # Two lists of one flat folder may each have numbered their classes anew.
        shared = _shared(here, there)
        yield from (subject for subject, _, person in shared if is_one_persons or is_name(person))
        if is_one_persons and _shared([Path(folder).name], here + there):
            yield from here


def _owners(images: AuditedSet) -> dict[str, str]:
    """Each file's subject, by where the file really lies."""
    rows = zip(images.manifest["path"], images.manifest["subject"], strict=True)
    return {os.path.realpath(images.root / path): subject for path, subject in rows}


def _by_folder(owners: dict[str, str]) -> dict[str, set[str]]:
    folders = defaultdict(set)
    for file, subject in owners.items():
        folders[file.rpartition(os.sep)[0]].add(subject)
    return folders


def _some(subjects: Sequence[str]) -> str:
    more = f" and {len(subjects) - _SHOWN:,} more" if len(subjects) > _SHOWN else ""
    return ", ".join(subjects[:_SHOWN]) + more
