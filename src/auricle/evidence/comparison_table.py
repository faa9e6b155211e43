"""What `auricle compare` found, as a table."""

from collections import defaultdict
from typing import Any

from auricle.config.metrics import METRICS
from auricle.evidence.comparing import is_same
from auricle.report.table import NOT_MEASURABLE, Table

Comparison = dict[str, Any]

_NO_PART_OF_A_MODEL = ("experiment", "dataset", "train_dataset", "train_condition")


def as_table(found: dict[str, Any]) -> Table:
    """The answer of `compare_sources`, with the reasons and the differing settings as notes."""
    comparisons, shared = _without_shared(found["comparisons"])
    names = _short_names(comparisons)
    rows = [{"Model": name} | _cells(row) for name, row in zip(names, comparisons, strict=True)]
    about: dict[str, dict[str, None]] = defaultdict(dict)  # a remark's models
    for name, row in zip(names, comparisons, strict=True):
        settings = [f"{key} is {a} in A and {b} in B" for key, (a, b) in row["settings"].items()]
        if settings:
            about[f"The settings differ: {'; '.join(settings)}."][name] = None
        if row["reason"]:
            about[row["reason"]][name] = None
    notes = [f"A is {found['first']}, and B is {found['second']}."]
    for remark, models in about.items():
        is_general = models.keys() == set(names)
        notes.append(remark if is_general else f"{', '.join(models)}. {remark}")
    if shared:
        notes.append(f"Results that are the same in A and B, and not shown: {shared:,}.")
    if unmatched := ", ".join(found["unmatched"]):
        notes.append(f"Without a partner: {unmatched}. Pair two with --first and --second.")
    notes.append("Intervals are 95%, and differences are paired over subjects and seeds.")
    return Table("comparison", "Two runs compared", rows, 2, notes)


def _without_shared(comparisons: list[Comparison]) -> tuple[list[Comparison], int]:
    """The rows to show, and how many results are left out as the same in both runs."""
    differing = {row["first"] for row in comparisons if not is_same(row)}
    if not differing:  # or the table would be empty
        return comparisons, 0
    shared = {row["first"] for row in comparisons} - differing
    return [row for row in comparisons if row["first"] in differing], len(shared)


def _short_names(comparisons: list[Comparison]) -> list[str]:
    """Each row's models, with as much more of their names as tells it from the other rows."""
    for labels in (["model"], ["model", "recipe"], ["model", "recipe", "dataset", "protocol"]):
        names = [_name(row, labels) for row in comparisons]
        if len(set(names)) == len({(row["first"], row["second"]) for row in comparisons}):
            return names
    return [" against ".join(dict.fromkeys([row["first"], row["second"]])) for row in comparisons]


def _name(row: Comparison, labels: list[str]) -> str:
    """By these labels, and by those in which its two models differ."""
    first, second = row["first_labels"], row["second_labels"]
    shared = (label for label in first if label in second and label not in _NO_PART_OF_A_MODEL)
    shown = dict.fromkeys([*labels, *(label for label in shared if first[label] != second[label])])
    names = ("/".join(filter(None, map(side.get, shown))) for side in (first, second))
    return " against ".join(dict.fromkeys(names))


def _cells(row: Comparison) -> dict[str, str]:
    form = METRICS[row["metric"]]
    cells = {"Metric": form.heading}
    for heading, side in (("A", "first"), ("B", "second")):
        value, ends = row[f"{side}_value"], row[f"{side}_interval"]
        cells[heading] = NOT_MEASURABLE if value is None else form.text(value)
        if ends:
            cells[heading] += f" ({form.range_text(*ends)})"
    if row["p_value"] is None:
        return cells | {"A − B": "not paired"}
    return cells | {
        "A − B": form.difference_text(row["difference"]),
        "Interval": form.range_text(row["low"], row["high"]),
        "p": f"{row['p_value']:.2g}",
        "p, corrected": f"{row['p_corrected']:.2g}",
    }
