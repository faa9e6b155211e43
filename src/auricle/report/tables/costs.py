"""The table of each model's cost beside its accuracy."""

import pandas as pd

from auricle.config.metrics import metric_named
from auricle.report.findings import Findings
from auricle.report.table import Table
from auricle.report.tables.results import label_count, row_labels

# Each column of costs.csv with its heading, unit and digits.
COSTS_SHOWN = {
    "parameters": ("Parameters (M)", 1e6, 2),
    "bytes": ("Size (MB)", 1e6, 1),
    "flops": ("GFLOPs", 1e9, 2),
    "latency_ms": ("Latency (ms)", 1, 1),
}


def costs_table(findings: Findings) -> Table:
    """Each model's headline figure, with its size, arithmetic and latency."""
    rows = []
    for group in findings.tested:
        if len(costs := group.rows_in(findings.costs)):
            row = row_labels(group) | {
                metric_named(group.headline).heading: group.text(group.headline)
            }
            for column, (heading, unit, digits) in COSTS_SHOWN.items():
                mean = costs[column].mean(skipna=False)
                row[heading] = "" if pd.isna(mean) else f"{mean / unit:.{digits}f}"
            rows.append(row)
    notes = [
        "For one image, without the steps that prepare it. A multiplication and an addition count "
        f"as two FLOPs. The latency is on {', '.join(findings.costs['hardware'].unique())}."
    ]
    return Table("costs", "Cost beside accuracy", rows, label_count(findings.plan.swept), notes)
