"""The table of results with and without near-duplicates."""

from statistics import fmean

from auricle.config.metrics import metric_named
from auricle.report.findings import Findings
from auricle.report.leaks import left_out, near_duplicate_counts
from auricle.report.table import Table
from auricle.report.tables.results import label_count, row_labels

_METHOD = (
    "A test image is crossing if a model, tool or threshold was fitted on a near-duplicate of it. "
    "Verification also leaves out repeats within the test set. All are means over seeds, and "
    "metrics.csv has the other metrics."
)


def near_duplicates_table(findings: Findings) -> Table:
    """Each result that near-duplicates touch, with its headline figure with and without them."""
    rows = []
    for each in findings.tested:
        if each.first.folds or not each.has_near_duplicates:
            continue
        found = list(filter(None, map(left_out, each.results)))
        counts = {
            "Tested": fmean(seed.tested for seed in found),
            "Crossing": fmean(len(seed.crossing) for seed in found),
            "Repeated": fmean(len(seed.repeated) for seed in found),
        }
        row = row_labels(each) | {
            name: f"{n:,.1f}".removesuffix(".0") for name, n in counts.items()
        }
        metric, row["Metric"] = each.headline, metric_named(each.headline).heading
        for column, scored in (("With", each.as_published), ("Without", each)):
            mean = scored.mean(metric)
            row[column] = scored.text(metric) if mean is None else metric_named(metric).text(mean)
        rows.append(row)
    notes = [_METHOD, *near_duplicate_counts(findings.plan)]
    title = "Results with and without near-duplicates"
    return Table("near_duplicates", title, rows, label_count(findings.plan.swept), notes)
