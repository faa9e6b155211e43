"""Signs that a guessed layout would take something else for the subjects, such as days."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from auricle.data.spelling import folded, side_named
from auricle.data.subject_ids import quoted
from auricle.data.tables import TOP_LINES, TextTable
from auricle.errors import AuricleError

Subjects = Mapping[Path, str]  # each image's, as guessed

TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}
_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
_OF_PEOPLE = re.compile(
    r"manifest|label|subject|person|people|participant|patient|identit|individual|annotation"
    r"|^(id|name|class|user|who|pid)(_?id)?$"
)
_BATCH = re.compile(
    r"(session|sitting|visit|day|batch|upload|camera|week)[ _-]?\d+|\d{4}-\d\d-\d\d"
)
_VIEW = re.compile(
    r"(front(al)?|back|up|down|zoom|side|profile|ears?|view|frame|crop|shot|raw)(?![a-z]).*"
)


def doubts_about_subjects(root: Path, beside: list[Path], subjects: Subjects) -> Iterator[str]:
    """Each names another reading, and how to choose it. `beside` are the files above the images."""
    for file in beside:
        if file.suffix.lower() in _WORKBOOK_SUFFIXES and _OF_PEOPLE.search(file.stem.lower()):
            yield (
                f"{root / file} may say who is who. If it does, save it as manifest.csv, with the "
                "columns path and subject."
            )
        if file.suffix.lower() in TABLE_SUFFIXES and (columns := _rival(root / file, subjects)):
            yield (
                f"{root / file} groups the images otherwise, by its column '{columns[1]}'. If "
                f"those are the subjects, call that column subject, and '{columns[0]}' path."
            )
    if all(_BATCH.fullmatch(folded(name)) for name in subjects.values()):
        yield (
            "These look like days or batches. If they are, list the images in a manifest.csv with "
            "the columns path and subject."
        )


def people_in_names(by_folder: Subjects, by_name: Subjects) -> Iterator[str]:
    """Folders may be batches of files that are named after their subjects."""
    named = defaultdict(set)
    for path in by_folder.keys() & by_name.keys():
        if not (side_named(name := by_name[path]) or _VIEW.fullmatch(folded(name))):
            named[by_folder[path]].add(name)
    mixed = sorted(folder for folder, names in named.items() if len(names) > 1)
    if len(mixed) > len(set(by_folder.values())) / 2:
        yield (
            f"'{mixed[0]}' holds files named after {quoted(sorted(named[mixed[0]]))}. If those are "
            "the subjects, add --layout pattern."
        )


def _rival(file: Path, subjects: Subjects) -> tuple[str, str] | None:
    """A table's column of images, and one of people that divides them otherwise, by their names."""
    guessed = {_stem(path.name): subject for path, subject in subjects.items()}
    guessed |= {_stem(path.as_posix()): subject for path, subject in subjects.items()}
    try:
        text = TextTable(file)
        for separator in ",;\t":
            for line, header in text.top(separator, TOP_LINES).items():
                people = [n for n, name in enumerate(header) if _OF_PEOPLE.search(folded(name))]
                if not people or len(header) < 2:
                    continue
                cells = text.cells(separator, line + 1).reindex(columns=range(len(header)))
                for place, column in cells.dropna(axis=1).items():
                    ours = column.map(_stem).map(guessed).dropna()
                    for other in set(people) - {place} if len(ours) > len(subjects) / 2 else ():
                        both = set(zip(ours, cells[other][ours.index], strict=True))
                        counts = {len(set(side)) for side in zip(*both, strict=True)}
                        if counts != {len(both)} and cells[other].duplicated().any():
                            return header[int(str(place))], header[other]
                break
    except AuricleError:  # no table, and so no rival
        pass
    return None


def _stem(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    return folded(str(path.parent / path.stem))
