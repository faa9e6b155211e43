"""What a run found, in brief: its headline figures, what differs beyond noise, and warnings."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import pandas as pd

from auricle.config.metrics import HEADLINES, metric_named
from auricle.data.image_set import rows_of
from auricle.files import read_json
from auricle.metrics.holm import holm
from auricle.metrics.intervals import compare
from auricle.report.comparisons import BASELINE, side_title
from auricle.report.findings import Findings
from auricle.report.leaks import leak_warnings
from auricle.report.names import set_title
from auricle.report.seed_groups import SeedGroup, grouped

LEVEL = 0.05
_MOST_HEADLINES = 16
_MOST_COMPARED = 6  # rows, of which all pairs are tested if the config names none
_MOST_DIFFERENCES = 12
_NOISE = "Intervals are 95%, over subjects and seeds."


def summarise(findings: Findings) -> dict[str, Any]:
    """The contents of summary.json, with which the page opens and `auricle run` ends."""
    everything, notes = findings.groups(), [_NOISE]
    shown = everything
    if len(everything) > _MOST_HEADLINES:
        by_test = grouped(everything, "experiment", "dataset", "protocol")
        shown = [_picked(rivals, findings.validations) for rivals in by_test][:_MOST_HEADLINES]
        notes.append(
            f"These are {len(shown)} of {len(everything):,} results. For each test set it is the "
            "best on the validation images, or without those the first in the config."
        )
    return {
        "headlines": list(map(_headline, shown)),
        "notes": notes,
        "differences": _sentences([*_asked(findings), *_unasked(everything, findings.comparisons)]),
        "warnings": list(_warnings(findings)),
    }


def _picked(rivals: list[SeedGroup], validations: list[SeedGroup]) -> SeedGroup:
    """One result of a test set, chosen without its test scores."""

    def system(each: SeedGroup) -> dict[str, str]:
        return each.key | ({"dataset": ""} if each.first.study == "verification" else {})

    rivals = [each for each in rivals if not each.failure] or rivals
    scores = {
        frozenset(system(each).items()): each.mean(each.headline) or 0
        for each in validations
        if each.first.experiment == rivals[0].first.experiment
    }
    return max(rivals, key=lambda each: scores.get(frozenset(system(each).items()), -1))


def _headline(each: SeedGroup) -> dict[str, str]:
    form = metric_named(metric := each.headline)
    by_ear = ", by ear" if each.first.protocol == "ear" else ""
    mean = each.mean(metric)
    return {
        "Experiment": each.config.title(each.first.experiment),
        "Tested on": each.title + by_ear,
        "Model": each.label,
        "Metric": form.heading,
        "Value": each.text(metric) if mean is None else form.text(mean),
        "Interval": each.interval_text(metric),
    }


def _asked(findings: Findings) -> Iterator[dict[str, Any]]:
    """The differences that `compare` and `baseline` name."""
    config, comparisons = findings.config, findings.comparisons
    for row in rows_of(comparisons[comparisons["metric"].isin(HEADLINES)]):
        shared = [row[c] for c in ("model", "recipe") if row[c] and row["factor"] != BASELINE]
        condition = row["condition"] if row["condition"] in config.conditions else "raw"
        where = [set_title(config, row["dataset"], condition), *map(config.title, shared)]
        if row["protocol"] == "ear":
            where.append("by ear")
        names = {side: side_title(config, row[side]) for side in ("first", "second")}
        yield row | names | {"where": f"{config.title(row['experiment'])} ({', '.join(where)})"}


def _unasked(everything: list[SeedGroup], comparisons: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """All pairs on each test set of a small experiment that names no comparison."""
    others = [each for each in everything if each.first.experiment not in {*comparisons.experiment}]
    for experiment in grouped(others, "experiment"):
        rows = [
            row
            for alike in grouped(experiment, "dataset", "protocol")
            if len(alike) <= _MOST_COMPARED
            for row in _pairs(alike)
        ]
        for row, corrected in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
            yield row | {"p_corrected": corrected}


def _pairs(alike: Sequence[SeedGroup]) -> Iterator[dict[str, Any]]:
    config, result, metric = alike[0].config, alike[0].first, alike[0].headline
    where = set_title(config, result.dataset) + (", by ear" if result.protocol == "ear" else "")
    for one, other in combinations(alike, 2):
        if (ours := one.estimates(metric)) and (theirs := other.estimates(metric)):
            yield vars(compare(ours, theirs)) | {
                "first": one.label_among(alike),
                "second": other.label_among(alike),
                "metric": metric,
                "where": f"{config.title(result.experiment)} ({where})",
            }


def _sentences(rows: list[dict[str, Any]]) -> list[str]:
    tested = [row for row in rows if pd.notna(row["p_corrected"])]
    real = [row for row in tested if row["p_corrected"] < LEVEL]
    sentences = list(map(_sentence, real[:_MOST_DIFFERENCES]))
    if len(real) > _MOST_DIFFERENCES:
        sentences.append(f"{len(real) - _MOST_DIFFERENCES:,} more differences are beyond noise.")
    if not tested:
        return ["No difference was tested. An experiment's `compare` names those to test."]
    if within := len(tested) - len(real):
        verb = "is" if within == 1 else "are"
        sentences.append(
            f"Of the differences tested, {within:,} of {len(tested):,} {verb} within noise."
        )
    return sentences


def _sentence(row: dict[str, Any]) -> str:
    sign = 1 if row["difference"] > 0 else -1
    better, worse = (row["first"], row["second"])[::sign]
    form = metric_named(row["metric"])
    low, gain, high = sorted(sign * row[key] for key in ("low", "difference", "high"))
    unit = f"points of {form.title.lower()}" if form.in_percent else f"in {form.title}"
    return (
        f"In {row['where']}, {better} is above {worse} by {form.text(gain)} {unit} "
        f"({form.range_text(low, high)})."
    )


def _warnings(findings: Findings) -> Iterator[str]:
    config, cleaned = findings.config, findings.plan.stage("clean")
    if config.trial:
        yield "This is a trial, with few images, one epoch and one seed. Its figures mean nothing."
    if findings.plan.unselected and (only := config.only.changed()):
        listed = "; ".join(f"{key} {', '.join(map(str, values))}" for key, values in only.items())
        yield f"This run has only the cells of {listed}, and those that were stored before."
    if drawn := [job.name for job in cleaned if config.datasets[job.name].layout == "synthetic"]:
        yield (
            f"The images of {', '.join(drawn)} are synthetic. Figures computed from them show that "
            "the pipeline works, and say nothing about real ears."
        )
    if findings.plan.skipped:
        needed = " or ".join(config.skip_datasets)
        yield f"{len(findings.plan.skipped):,} results are left out, since they need {needed}."
    yield from _failures(findings)
    yield from leak_warnings(findings.plan)
    for job in cleaned:
        yield from read_json(job.path / "summary.json")["warnings"]
    if absent := [name for name in config.experiments if name not in findings.plan.experiments]:
        yield (
            "These experiments are left out, since this run didn't ask for them and they have no "
            f"current results: {', '.join(absent)}."
        )
    elif findings.plan.unselected and not config.only.changed():
        yield f"{findings.plan.unselected:,} more results haven't run or are out of date."


def _failures(findings: Findings) -> Iterator[str]:
    groups = findings.groups() + findings.validations
    failed = [f"{each.label} in {each.first.experiment}" for each in groups if each.failure]
    if names := list(dict.fromkeys(failed)):
        more = len(names) - _MOST_HEADLINES
        listed = "; ".join(names[:_MOST_HEADLINES]) + (f"; and {more:,} more" if more > 0 else "")
        yield (
            f"These have failed, since a training diverged: {listed}. Its loss ended far above "
            "where it began, and it is at chance. Lower `learning_rate`, or set `warmup_epochs` or "
            "`clip_norm`. An ensemble fails with any of its members."
        )
    if any(not (each.has_figures or each.failure) for each in groups):
        yield (
            "Some results are not measurable, since too few test images are left without "
            "near-duplicates. Give the dataset `drop_near_duplicates: true`, or add other images."
        )
