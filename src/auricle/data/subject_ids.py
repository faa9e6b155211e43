"""Subjects' ids that may name one person: `Bob` and `bob`, `007` and `7`, `ann_L` and `ann_R`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

_SHOWN = 5
_EAR = r"(?i:[ _-]?ears?)?"
# Set off by marks, digits or a change of case, so that Albright and Karl stay whole.
_SIDE_WORD = rf"(?<![^\W\d_])((?i:left|right)){_EAR}(?![a-z])|(?<=[a-z])(Left|Right){_EAR}(?![a-z])"
_SIDE_LETTER = rf"(?<![^\W\d_])([lLrR]){_EAR}(?![^\W\d_])|(?<=[a-z])([LR]){_EAR}$"
# These count only where the other ear is there too.
_JOINED_WORD = rf"(?i:(left|right)){_EAR}$|^(?i:(left|right))"
_MARKS = " _.-()[]"
# What spreadsheets and programs write for a missing value, and for a number that they rounded.
_NO_ID = re.compile(r"#.+[!?]|#?n/a|nan|none|null|unknown|unlabell?ed|\?+|-+|-1|\d\.\d+e\+\d+")


class Ear(NamedTuple):
    """What an id names: a person and, if it says so, `left` or `right`."""

    person: str
    side: str | None = None


def read_ids(
    ids: Iterable[str], *, side_in_subject: bool = False, merge_spellings: bool = False
) -> dict[str, Ear]:
    """Each distinct id's person and side. Of several spellings, the first in order is kept."""
    read = {name: Ear(name) for name in ids}
    if side_in_subject:
        read |= ears_among(read)
    if merge_spellings:
        groups = spelled_alike(ear.person for ear in read.values())
        kept = {person: group[0] for group in groups for person in group}
        read = {name: Ear(kept.get(person, person), side) for name, (person, side) in read.items()}
    return read


def ears_among(ids: Iterable[str]) -> dict[str, Ear]:
    """The ids that name a side beside their person, such as ann_left, L012 or `Bo (right ear)`."""
    ears, joined = {}, {}
    for name in ids:
        if ear := _ear(name, _SIDE_WORD) or _ear(name, _SIDE_LETTER):
            ears[name] = ear
        elif ear := _ear(name, _JOINED_WORD):
            joined[name] = ear
    both = set(joined.values())
    return ears | {
        name: ear
        for name, ear in joined.items()
        if {Ear(ear.person, "left"), Ear(ear.person, "right")} <= both
    }


def spelled_alike(ids: Iterable[str]) -> list[list[str]]:
    """The groups of ids that differ only in case, accents, separators or leading zeros."""
    groups = defaultdict(list)
    for name in sorted(set(ids)):
        groups[_spelling(name)].append(name)
    return [group for group in groups.values() if len(group) > 1]


def likely_people(ids: Iterable[str], ruled_out: Collection[str] = ()) -> dict[str, str]:
    """For each id, a key that is equal for all ids that may be one person.

    Every command, split and audit asks this. `ruled_out` are those of `side_in_subject` and
    `merge_spellings` that a config has set to false.
    """
    read = read_ids(ids, side_in_subject="side_in_subject" not in ruled_out)
    if "merge_spellings" in ruled_out:
        return {name: ear.person for name, ear in read.items()}
    return {name: " ".join(_spelling(ear.person)).strip() for name, ear in read.items()}


def is_name(person: str) -> bool:
    """Whether a key of `likely_people` is more than numbers, which any dataset may count with."""
    return any(character.isalpha() for character in person)


def possible_people(ids: Iterable[str]) -> list[list[str]]:
    """All the ids, in groups that may each be one person and so must not be set apart."""
    groups = defaultdict(list)
    for name, person in likely_people(sorted(ids)).items():
        groups[person].append(name)
    return list(groups.values())


def seem_to_name_sides(images: Collection[Mapping[Any, Any]]) -> bool:
    """Whether most images' `subject` ids name a side, and some person is there with both."""
    ids = {image["subject"] for image in images}
    ears = ears_among(ids)
    sides_agree = all(
        image["side"] == ears[image["subject"]].side
        for image in images
        if image.get("side") and image["subject"] in ears
    )
    return len(ears) > len(ids) / 2 and bool(two_ears(ears)) and sides_agree


def read_people(
    images: Collection[Mapping[Any, Any]], side_in_subject: bool | None, merge_spellings: bool
) -> tuple[dict[str, Ear], list[str]]:
    """What each `subject` id names under a command's flags, and what may be wrong with that.

    `side_in_subject` is guessed if it is None, as `auricle check` does.
    """
    ids = {image["subject"] for image in images}
    is_guessed = side_in_subject is None and seem_to_name_sides(images)
    joins_ears = is_guessed or bool(side_in_subject)
    read = read_ids(ids, side_in_subject=joins_ears, merge_spellings=merge_spellings)
    doubts = doubts_about((ear.person for ear in read.values()), by_flag)
    return read, (read_as_ears(ids) if is_guessed else []) + doubts


def read_as_ears(ids: Iterable[str]) -> list[str]:
    """The notice that `side_in_subject` has joined some of these ids, if it has."""
    return [
        f"Ids such as {quoted(group)} are read as the ears of one person. If they are different "
        "people, add --no-side-in-subject."
        for group in two_ears(ids)[:1]
    ]


def two_ears(ids: Iterable[str]) -> list[list[str]]:
    """The groups of ids that may be one person, and don't all name the same side."""
    ids = set(ids)
    sides = {name: ear.side for name, ear in ears_among(ids).items()}
    return [group for group in possible_people(ids) if len(set(map(sides.get, group))) > 1]


def doubts_about(ids: Iterable[str], remedy: Callable[[str], str] | None = None) -> list[str]:
    """Warnings of different ids that may be one person, and of one id that may be several people.

    `remedy` says how the reader turns a rule on, as `by_flag` and `by_setting` do.
    """
    ids, doubts = sorted(set(ids)), []
    for groups, rule in (
        (spelled_alike(ids), "merge_spellings"),
        (two_ears(ids), "side_in_subject"),
    ):
        if groups:
            other_way = f", or {remedy(rule)}" if remedy else ""
            doubts.append(f"{_counted_apart(groups)} If they are one, give them one id{other_way}.")
    if blanks := [name for name in ids if _NO_ID.fullmatch(name.lower())]:
        doubts.append(
            f"{quoted(blanks)} may stand for a missing or rounded id, but all images with one id "
            "count as one person. If they are not, correct the id or leave those images out."
        )
    return doubts


def by_flag(rule: str) -> str:
    """How a command turns a rule on."""
    return f"add --{rule.replace('_', '-')}"


def by_setting(rule: str) -> str:
    """How a config turns a rule on."""
    return f"give the dataset `{rule}: true`"


def _counted_apart(groups: list[list[str]]) -> str:
    others = "; ".join(map(quoted, groups[1:_SHOWN]))
    more = f"; and {len(groups) - _SHOWN:,} more such groups" if len(groups) > _SHOWN else ""
    likewise = f", and so do {others}{more}" if others else ""
    return f"The subjects {quoted(groups[0])} count as different people{likewise}."


def quoted(ids: Iterable[str]) -> str:
    """The first few ids in quotes, and how many more there are."""
    names = [f"'{name}'" for name in ids]
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more


def _ear(name: str, pattern: str) -> Ear | None:
    if not (matches := list(re.finditer(pattern, name))):
        return None
    last = matches[-1]
    before, after = name[: last.start()], name[last.end() :].strip(_MARKS)
    person = "_".join(filter(None, [before.rstrip(_MARKS), after]))
    side = "left" if (last[1] or last[2])[0] in "lL" else "right"
    return Ear(person, side) if person else None


def _spelling(name: str) -> tuple[str, ...]:
    """Runs of digits stay apart, as 1_12 is not 11_2."""
    text = unicodedata.normalize("NFKD", name).casefold()
    text = re.sub(r"^(-?\d+)[.,]0+$", r"\1", text)  # a column of floats
    text = re.sub(r"[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]", "", text)
    sign = "-" * bool(re.match(r"-\d", text))
    runs = (re.sub(r"[\s_.-]", "", run) for run in re.findall(r"\d+|\D+", text))
    return (sign, *(run.lstrip("0") or "0" for run in runs if run))
