"""The table of results with and without near-duplicates."""

from statistics import fmean

from auricle.plan import Plan
from auricle.report.leaks import left_out, near_duplicate_counts
from auricle.report.seed_groups import seed_groups_of
from auricle.report.tables.results import label_count, row_labels
from auricle.report.tables.table import Table

_METHOD = (
    "A test image is crossing if a model, tool or threshold was fitted on a near-duplicate of it. "
    "Verification also leaves out repeats within the test set. All are means over seeds, and "
    "metrics.csv has the other metrics."
)


def near_duplicates_table(plan: Plan) -> Table:
    """Each result that near-duplicates touch, with its headline figure with and without them."""
    rows = []
    for each in seed_groups_of(plan, with_folds=True):
        if each.first.folds or not each.has_near_duplicates:
            continue
        found = list(filter(None, map(left_out, each.cells)))
        counts = {
            "Tested": fmean(seed.tested for seed in found),
            "Crossing": fmean(len(seed.crossing) for seed in found),
            "Repeated": fmean(len(seed.repeated) for seed in found),
        }
        row = row_labels(each) | {
            name: f"{n:,.1f}".removesuffix(".0") for name, n in counts.items()
        }
        metric, row["Metric"] = each.headline.metric, each.headline.title.removesuffix(" (%)")
        for column, scored in (("With", each.as_published), ("Without", each)):
            mean = scored.mean(metric)
            row[column] = scored.text(metric) if mean is None else f"{mean:.4f}"
        rows.append(row)
    notes = [_METHOD, *near_duplicate_counts(plan)]
    title = "Results with and without near-duplicates"
    return Table("near_duplicates", title, rows, label_count(plan.swept), notes)
