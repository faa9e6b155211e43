"""Tables of search, sets of pairs, folds, fairness and errors."""

from typing import Any

import pandas as pd

from auricle.config.metrics import TABLE_METRICS, metric_named
from auricle.data.image_set import rows_of
from auricle.report.findings import Findings
from auricle.report.redaction import Redaction
from auricle.report.table import Table, with_pseudonyms
from auricle.report.tables.results import label_count, row_labels

_INTERVALS = "Intervals are 95%, over subjects and seeds."
_SEARCH = ("rank1", "rank5", "map", "fnir_at_fpir_1e-1", "fnir_at_fpir_1e-2")
_MOST_FINDINGS = 5  # of each kind; errors.csv has more
_FINDINGS = {
    "subject": "Causes many errors",
    "wrong_label": "May have a wrong label",
    "same_person": "May be one person",
}


def search_table(findings: Findings) -> Table:
    """Each system's figures in a search among the test subjects."""
    rows = [
        row_labels(each) | each.columns_with_interval(*_SEARCH, prefix="search_")
        for each in findings.analysed("search")
    ]
    notes = [
        "Means over the gallery's draws. Ranks count only probes that are enrolled.",
        _INTERVALS,
    ]
    return Table("search", "Search (1:N)", rows, label_count(findings.plan.swept), notes)


def pairs_table(findings: Findings) -> Table:
    """Each system's figures on each named set of pairs."""
    rows = []
    for each in findings.analysed("pairs"):
        assert each.first.analysis is not None
        for name in each.first.analysis.settings["pairs"]:
            labels = row_labels(each)
            row = labels | {"Pairs": name}
            row["Seeds"] = row.pop("Seeds")
            for kind in ("genuine", "impostor"):
                row[kind.capitalize()] = f"{each.mean(f'{name}_{kind}_pairs') or 0:,.0f}"
            row |= each.columns_with_interval(*TABLE_METRICS["verification"], prefix=f"{name}_")
            if f"{name}_accuracy" in each.metric_names:
                row |= each.columns("accuracy", prefix=f"{name}_")
            rows.append(row)
    title = "Verification on chosen pairs"
    return Table("pairs", title, rows, label_count(findings.plan.swept) + 1, [_INTERVALS])


def folds_table(findings: Findings) -> Table:
    """Each fold of each cross-validation."""
    rows = [
        row_labels(each) | each.columns_with_interval("auc", "eer")
        for each in findings.tested
        if each.first.is_fold
    ]
    notes = ["Each fold's subjects are tested by a model that trained on the other folds."]
    return Table(
        "folds", "Cross-validation, fold by fold", rows, label_count(findings.plan.swept), notes
    )


def fairness_table(findings: Findings) -> Table:
    """Each group's FMR and FNMR at the shared threshold."""
    rows, notes = [], []
    for each in findings.analysed("fairness"):
        found = rows_of(each.rows_in(findings.fairness))
        for rates in zip(found[::2], found[1::2], strict=True):
            row = row_labels(each) | {"Group": f"{rates[0]['attribute']}: {rates[0]['group']}"}
            row |= {"Seeds": row.pop("Seeds"), "Subjects": f"{rates[0]['subjects']:,}"}
            for rate in rates:
                form, is_measured = metric_named(rate["metric"]), pd.notna(rate["mean"])
                row[form.heading] = form.text(rate["mean"]) if is_measured else "group too small"
                ends = form.range_text(rate["low"], rate["high"]) if is_measured else ""
                row[f"{form.title} interval"] = ends
            rows.append(row)
        job = each.first.analysis
        assert job is not None
        on = "validation" if "calibration" in each.first.job.parents else "test"
        notes.append(
            f"{each.first.experiment}: all groups share the threshold for an FMR of "
            f"{job.settings['fairness'].fmr:g} on the {on} subjects."
        )
    notes = [*dict.fromkeys(notes), f"Both images of a pair are of the group. {_INTERVALS}"]
    return Table(
        "fairness", "Error rates by group", rows, label_count(findings.plan.swept) + 1, notes
    )


def doubts_table(findings: Findings) -> Table:
    """The subjects who cause most errors, and the labels to check, by each first seed."""
    rows, nameless, redaction = [], [], Redaction(findings.config)
    for each in findings.analysed("errors"):
        found = findings.errors_of(each)
        labels = {name: text for name, text in row_labels(each).items() if name != "Seeds"}
        for one in rows_of(
            found[found["kind"].isin(_FINDINGS)].groupby("kind").head(_MOST_FINDINGS)
        ):
            row = labels | {"Finding": _FINDINGS[one["kind"]], "Subject": one["subject"]}
            rows.append(row | {"Evidence": _evidence(one)})
            shown = one | _pseudonyms(one, each.first.dataset, redaction)
            nameless.append({"Subject": shown["subject"], "Evidence": _evidence(shown)})
    notes = ["These are a model's suspicions, to be checked by eye. errors.csv lists more."]
    title = "Subjects and labels to look at"
    return with_pseudonyms(
        Table("errors", title, rows, label_count(findings.plan.swept) + 3, notes), nameless
    )


def _pseudonyms(error: dict[str, Any], dataset: str, redaction: Redaction) -> dict[str, str]:
    kinds = {
        "subject": redaction.subject,
        "other_subject": redaction.subject,
        "image": redaction.image,
    }
    return {key: kind(dataset, error[key]) for key, kind in kinds.items() if pd.notna(error[key])}


def _evidence(one: dict[str, Any]) -> str:
    if one["kind"] == "subject":
        return (
            "{false_matches:,.0f} false matches, {false_non_matches:,.0f} false non-matches".format(
                **one
            )
        )
    scores = f"{one['score']:.2f} with subject {one['other_subject']}"
    if one["kind"] == "wrong_label":
        return f"{one['image']} scores {scores}, and {one['own_score']:.2f} with its own"
    return f"Scores {scores}; their genuine pairs score {one['own_score']:.2f}"
