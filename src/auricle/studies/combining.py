"""Making one training set of several, with one class for a person whom they share."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import pandas as pd

from auricle.data.image_set import ImageSet, link_images
from auricle.data.subject_ids import is_name, likely_people, quoted
from auricle.errors import AuricleError
from auricle.studies.audit import AuditedSet

log = logging.getLogger(__name__)


def combine(parts: Sequence[AuditedSet], images: Sequence[ImageSet], out: Path) -> None:
    """Write an image set of these parts, each of which takes its pixels from one of `images`.

    Its `subject` is one for each person. `own_subject` and `scheme` say who that is in the part.
    """
    _require_known_people(parts)
    people, tables = _people(parts), []
    for number, part in enumerate(parts):
        own = part.manifest.reindex(columns=["id", "path", "subject", "side", "digest"])
        tables.append(
            own.assign(
                id=f"{part.dataset}/" + own["id"],
                subject=own["subject"].map(people[number]),
                own_subject=own["subject"],
                scheme=part.people or "",
                source=number,
                source_id=own["id"],
            )
        )
    table = pd.concat(tables, ignore_index=True).drop_duplicates(["digest", "subject"])
    if len(disputed := table[table.duplicated("digest", keep=False)].sort_values("digest")):
        raise AuricleError(
            f"`train` has one image under two people: {disputed['id'].iloc[0]} is "
            f"{disputed['id'].iloc[1]}. Give both datasets the same `people` and that person one "
            "id, or leave the person out of one with `parts`."
        )
    link_images(images, table, out)
    log.info("Training on %d images of %d people", len(table), table["subject"].nunique())


def _people(parts: Sequence[AuditedSet]) -> list[dict[str, str]]:
    """For each part, its subjects' classes. Ids are compared only within one scheme."""
    own = [
        {
            subject: part.person(subject, part.people)
            if part.people
            else (f"{part.dataset}:", subject)
            for subject in part.manifest["subject"].unique()
        }
        for part in parts
    ]
    ids: dict[str, set[str]] = defaultdict(set)
    sharers: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for part, subjects in zip(parts, own, strict=True):
        for scheme, name in subjects.values():
            ids[scheme].add(name)
            sharers[scheme][part.dataset] = part.ruled_out
    keys = {}
    for scheme, names in ids.items():
        ruled_out = set.intersection(*map(set, sharers[scheme].values()))
        # Within one dataset, different ids stay different people, as when it trains alone.
        is_shared = len(sharers[scheme]) > 1
        keys[scheme] = likely_people(names, ruled_out) if is_shared else {n: n for n in names}
    return [
        {subject: f"{scheme}/{keys[scheme][name]}" for subject, (scheme, name) in subjects.items()}
        for subjects in own
    ]


def _require_known_people(parts: Sequence[AuditedSet]) -> None:
    """Equal names in two datasets may be one person or two, and only their owner knows."""
    for first, second in combinations(parts, 2):
        if first.dataset == second.dataset or (first.people and second.people):
            continue
        ours, theirs = (part.manifest["subject"].unique().tolist() for part in (first, second))
        people = likely_people([*ours, *theirs])
        shared = {people[name] for name in ours} & {people[name] for name in theirs}
        if named := [name for name in ours if people[name] in shared and is_name(people[name])]:
            raise AuricleError(
                f"{first.name} and {second.name} both have the subjects {quoted(named)}. If they "
                "are the same people, give both datasets the same `people`. If not, give each "
                "its own."
            )
        if shared:
            log.warning(
                "%s and %s number their subjects alike, and those count as different people. If "
                "they are the same, give both datasets the same `people`.",
                first.name,
                second.name,
            )
