"""The table of results with and without near-duplicates."""

import numpy as np

from auricle.plan import Plan
from auricle.report.leaks import near_duplicate_counts, rescored
from auricle.report.seed_groups import seed_groups_of
from auricle.report.tables.results import label_count, row_labels
from auricle.report.tables.table import NOT_MEASURABLE, Table

_HEADLINE = {"identification": ("rank1", "Rank-1"), "verification": ("auc", "AUC")}
_METHOD = (
    "A test image is crossing if a model, tool or threshold was fitted on a near-duplicate of it. "
    "Verification also leaves out repeats within the test set. All are means over seeds, and "
    "metrics.csv has the other metrics."
)


def near_duplicates_table(plan: Plan) -> Table:
    """Each result that near-duplicates touch, with its headline figure without them."""
    rows = []
    for each in seed_groups_of(plan, with_folds=True):
        found = list(filter(None, (rescored(plan, cell) for cell in each.cells)))
        if not any(one.crossing + one.repeated for one in found):
            continue
        metric, title = _HEADLINE[each.first.study]
        without = [
            (one.metrics if one.crossing + one.repeated else full).get(metric)
            for one, full in zip(found, each.metrics, strict=True)
        ]
        counts = {
            column.capitalize(): f"{np.mean([getattr(one, column) for one in found]):,.1f}"
            for column in ("tested", "crossing", "repeated")
        }
        mean = NOT_MEASURABLE if None in without else f"{np.array(without).mean():.4f}"
        row = row_labels(each) | {name: n.removesuffix(".0") for name, n in counts.items()}
        rows.append(row | {"Metric": title, "With": f"{each.mean(metric):.4f}", "Without": mean})
    notes = [_METHOD, *near_duplicate_counts(plan)]
    return Table(
        "near_duplicates",
        "Results with and without near-duplicates",
        rows,
        label_count(plan.swept),
        notes,
    )
