"""The tables of a method paper: validation figures with the choice, and the ablation."""

from auricle.config.metrics import METRICS, STUDY_METRICS
from auricle.data.image_set import rows_of
from auricle.plan.results import Result
from auricle.report.comparisons import BASELINE, baseline_pairs
from auricle.report.findings import Findings
from auricle.report.seed_groups import SeedGroup
from auricle.report.table import Table
from auricle.report.tables.results import difference_columns, label_count, row_labels


def validation_table(findings: Findings) -> Table:
    """Each system's figures on validation images, and whether it was chosen by them."""
    winners = [result for result in findings.plan.results if result.choice]
    rows = []
    for each in findings.validations:
        row = row_labels(each) | each.columns(*STUDY_METRICS[each.first.study][:2])
        seeds = {result.seed for result in winners if _is_of(each, result)}
        mark = "yes" if len(seeds) == len(each.results) else f"for {len(seeds)} of the seeds"
        rows.append(row | ({"Chosen": mark if seeds else ""} if winners else {}))
    notes = [
        "Verification validates on the experiment's validation subjects, and identification on "
        "training images that were held out. A figure by which something was chosen is optimistic."
    ]
    return Table("validation", "Validation", rows, label_count(findings.plan.swept), notes)


def _is_of(validated: SeedGroup, winner: Result) -> bool:
    first = validated.first
    columns = ("experiment", "train_dataset", "train_condition", "members")
    return all(getattr(first, column) == getattr(winner, column) for column in columns)


def ablation_table(findings: Findings) -> Table:
    """Each variant of an experiment that has a `baseline`, with its difference from that."""
    differences = findings.comparisons[findings.comparisons["factor"] == BASELINE]
    rows = []
    for each, baseline in baseline_pairs(findings.groups()):
        metric = each.headline
        row = row_labels(each) | {
            "Metric": METRICS[metric].heading,
            "Value": each.text(metric),
        }
        if each is baseline:
            rows.append(row | {"Difference": BASELINE})
            continue
        (found,) = rows_of(each.rows_in(differences[differences["metric"] == metric]))
        cells = difference_columns(found)
        rows.append(row | {heading: text for heading, text in cells.items() if heading != "p"})
    notes = [
        "Each variant stands under its baseline. ± is the standard deviation over seeds. Intervals "
        "are 95%, paired over subjects and seeds, and p is corrected by Holm's method."
    ]
    shared = ("Experiment", "Dataset", "Protocol")
    labels = label_count(findings.plan.swept)
    return Table(
        "ablation", "Ablation", rows, labels, notes, best={"Value": max}, rivals_share=shared
    )
