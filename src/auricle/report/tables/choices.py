"""The tables of a method paper: validation figures with the choice, and the ablation."""

from dataclasses import replace

import pandas as pd

from auricle.data.image_set import rows_of
from auricle.plan import Plan
from auricle.plan.results import Result
from auricle.report.comparisons import BASELINE, baseline_pairs
from auricle.report.seed_groups import SeedGroup, seed_groups_of
from auricle.report.tables.results import difference_text, label_count, row_labels
from auricle.report.tables.table import NOT_MEASURABLE, Table

_SHOWN = {
    "identification": {"rank1": "Rank-1", "rank5": "Rank-5"},
    "verification": {"auc": "AUC", "eer": "EER"},
}


def validation_table(plan: Plan) -> Table:
    """Each system's figures on validation images, and whether it was chosen by them."""
    winners = [cell for cell in plan.cells if cell.choice]
    rows = []
    for each in seed_groups_of(replace(plan, cells=plan.validations)):
        row = row_labels(each) | {t: each.text(m) for m, t in _SHOWN[each.first.study].items()}
        seeds = {cell.seed for cell in winners if _is_of(each, cell)}
        mark = "yes" if len(seeds) == len(each.cells) else f"for {len(seeds)} of the seeds"
        rows.append(row | ({"Chosen": mark if seeds else ""} if winners else {}))
    notes = [
        "Verification validates on the experiment's validation subjects, and identification on "
        "training images that were held out. A figure by which something was chosen is optimistic."
    ]
    return Table("validation", "Validation", rows, label_count(plan.swept), notes)


def _is_of(validated: SeedGroup, winner: Result) -> bool:
    first = validated.first
    columns = ("experiment", "train_dataset", "train_condition", "members")
    return all(getattr(first, column) == getattr(winner, column) for column in columns)


def ablation_table(plan: Plan, comparisons: pd.DataFrame) -> Table:
    """Each variant of an experiment that has a `baseline`, with its difference from that."""
    differences = comparisons[comparisons["factor"] == BASELINE]
    rows = []
    for each, baseline in baseline_pairs(plan):
        metric, title = next(iter(_SHOWN[each.first.study].items()))
        row = row_labels(each) | {"Metric": title, "Value": each.text(metric)}
        if each is baseline:
            rows.append(row | {"Difference": BASELINE})
            continue
        key = each.key | {"metric": metric}
        (found,) = rows_of(differences[(differences[list(key)] == pd.Series(key)).all(axis=1)])
        row |= {"Difference": difference_text(found["difference"]), "Interval": NOT_MEASURABLE}
        if pd.notna(found["p_value"]):
            row["Interval"] = f"{found['low']:.4f} to {found['high']:.4f}"
            row["p, corrected"] = f"{found['p_corrected']:.2g}"
        rows.append(row)
    notes = [
        "Each variant stands under its baseline. ± is the standard deviation over seeds. Intervals "
        "are 95%, paired over subjects and seeds, and p is corrected by Holm's method."
    ]
    shared = ("Experiment", "Dataset", "Protocol")
    labels = label_count(plan.swept)
    return Table(
        "ablation", "Ablation", rows, labels, notes, best={"Value": max}, rivals_share=shared
    )
