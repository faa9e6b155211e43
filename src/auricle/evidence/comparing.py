"""Two runs side by side, with paired differences where they were tested on the same images."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from auricle.config.metrics import STUDY_METRICS
from auricle.errors import AuricleError
from auricle.evidence.scored import BY_NAMES
from auricle.evidence.settings import differences
from auricle.evidence.sources import open_systems
from auricle.evidence.systems import System, named
from auricle.metrics.holm import holm
from auricle.metrics.intervals import compare

# What two systems may differ in and still have one name, from the strictest match on.
_LEFT_OUT = (
    (),
    ("experiment",),
    ("experiment", "dataset", "train_dataset"),
    ("experiment", "dataset", "train_dataset", "recipe"),
)
_NO_DIFFERENCE = dict.fromkeys(("difference", "low", "high", "p_value", "p_corrected"))


def compare_sources(a: Path, b: Path, first: str | None, second: str | None) -> dict[str, Any]:
    """What `auricle compare --json` prints. `first` and `second` name a model of each."""
    ours = open_systems(a)
    theirs = ours if a == b else open_systems(b)
    if first or second:
        one = ours[0] if len(ours) == 1 and not first else named(ours, first or second or "", a)
        is_only = len(theirs) == 1 and not second
        pairs = [(one, theirs[0] if is_only else named(theirs, second or first or "", b))]
        ours, theirs = [pairs[0][0]], [pairs[0][1]]
    else:
        pairs = _matched(ours, theirs)
    if not pairs:
        listed = "".join(
            f"\n  {side}: {s.name}" for side, own in ((a, ours), (b, theirs)) for s in own
        )
        raise AuricleError(
            f"No models match by name. Choose two with --first and --second:{listed}"
        )
    rows = [row for pair in pairs for row in _rows(*pair)]
    for metric in {row["metric"] for row in rows}:
        tested = [row for row in rows if row["metric"] == metric and row["p_value"] is not None]
        # What both runs share is no test, and must not raise the others' corrected p-values.
        for row in filter(is_same, tested):
            row["p_corrected"] = row["p_value"]
        tested = [row for row in tested if not is_same(row)]
        for row, corrected in zip(tested, holm([row["p_value"] for row in tested]), strict=True):
            row["p_corrected"] = corrected
    paired = [id(system) for pair in pairs for system in pair]
    unmatched = [system.name for system in ours + theirs if id(system) not in paired]
    return {"first": str(a), "second": str(b), "comparisons": rows, "unmatched": unmatched}


def _matched(ours: list[System], theirs: list[System]) -> list[tuple[System, System]]:
    """Each by the strictest kind of name under which it and one other are alone in being alike."""
    if len(ours) == len(theirs) == 1:
        return [(ours[0], theirs[0])]
    pairs: list[tuple[System, System]] = []
    for left_out in _LEFT_OUT:
        sides: dict[str, tuple[list[System], list[System]]] = defaultdict(lambda: ([], []))
        for number, systems in enumerate((ours, theirs)):
            taken = {pair[number].name for pair in pairs}
            for system in (system for system in systems if system.name not in taken):
                labels = sorted(item for item in system.labels.items() if item[0] not in left_out)
                sides[repr(labels)][number].append(system)
        pairs += [(a[0], b[0]) for a, b in sides.values() if len(a) == len(b) == 1]
    return pairs


def is_same(row: dict[str, Any]) -> bool:
    """Whether a row sets a result beside itself, as where two runs share an experiment."""
    is_alike = row["first"] == row["second"] and not row["settings"]
    return is_alike and row["low"] == row["high"] == 0


def _rows(one: System, other: System) -> Iterator[dict[str, Any]]:
    studies = {system.labels.get("study", "verification") for system in (one, other)}
    if len(studies) > 1:
        raise AuricleError(
            f"{one.name} and {other.name} are of different studies, which share no metric. Choose "
            "others with --first and --second."
        )
    seeds, reason = _paired_seeds(one, other)
    has_settings = one.settings and other.settings
    for metric in STUDY_METRICS[studies.pop()][:2]:
        row: dict[str, Any] = {"first": one.name, "second": other.name, "metric": metric}
        for side, system in (("first", one), ("second", other)):
            ends = system.interval(metric)
            row[f"{side}_labels"] = system.labels
            row[f"{side}_value"] = system.metrics.get(metric)
            row[f"{side}_interval"] = ends and [ends.low, ends.high]
        row |= _NO_DIFFERENCE | {"same_test_set": seeds is not None, "reason": reason}
        if seeds is not None:
            a, b = one.estimates(metric, seeds[0]), other.estimates(metric, seeds[1])
            row |= asdict(compare(a, b)) if a and b else {"reason": "Their subjects are too few."}
        yield row | {"settings": differences(one.settings, other.settings) if has_settings else {}}


def _paired_seeds(one: System, other: System) -> tuple[list[list[int]] | None, str | None]:
    """Each side's seeds to pair, if there are any, and what there is to say about that."""
    if not (one.metrics and other.metrics):
        return None, "One of them has no figures, as after a training that diverged."
    ours, theirs = (
        {s: scored.fingerprint for s, scored in side.seeds.items()} for side in (one, other)
    )
    prints = {*ours.values(), *theirs.values()}
    if None in prints:
        return None, "A file doesn't say which images and subjects its scores are of."
    if len(prints) == 1 and (len(ours) == len(theirs) or 1 in (len(ours), len(theirs))):
        return [list(ours), list(theirs)], None
    if not (shared := [seed for seed in ours if ours[seed] == theirs.get(seed)]):
        if len(prints) == 1:
            return None, "They have different numbers of seeds, and none in common."
        if len({str(fingerprint).startswith(BY_NAMES) for fingerprint in prints}) > 1:
            return None, (
                "The score file has no checksums of its images, so it can be paired only with "
                "another file of the same pairs. Compare the two results folders."
            )
        return None, "They were not tested on the same images under the same labels."
    if len(shared) == len(ours) == len(theirs):
        return [shared, shared], None
    return [shared, shared], f"Only these seeds are paired: {', '.join(map(str, shared))}."
