"""Sheets of a recogniser's worst errors, and of the labels that it doubts."""

from collections.abc import Iterator

from auricle.config.datasets import split_reference
from auricle.data.image_set import ImageSet, rows_of
from auricle.plan import sources
from auricle.report.figures.figure import Chart
from auricle.report.figures.sheets import PER_ROW, say_none, sheet, show
from auricle.report.findings import Findings
from auricle.report.names import file_name

KINDS = {
    "false_match": "False matches",
    "false_non_match": "False non-matches",
    "missed_search": "Missed searches",
    "wrong_label": "Doubtful labels",
    "same_person": "Perhaps one person",
}


def error_sheets(findings: Findings) -> Iterator[Chart]:
    """A sheet for each system, by its first seed."""
    for each in findings.analysed("errors"):
        result = each.first
        found = findings.errors_of(each)
        images = ImageSet(sources.raw(findings.config, split_reference(result.dataset)[0]).path)
        title = f"{each.title}: {each.label}, protocol {result.protocol}"
        figure, grid = sheet(title, list(KINDS.values()))
        for plots, kind in zip(grid, KINDS, strict=True):
            if not (rows := rows_of(found[found["kind"] == kind])):
                say_none(plots[0])
            for start, row in zip(range(0, PER_ROW, 2), rows, strict=False):
                show(plots[start], images[row["image"]], row["subject"])
                other = f"{row['other_subject']}: {row['score']:.2f}"
                show(plots[start + 1], images[row["other_image"]], other)
        caption = (
            f"The worst errors, as pairs of raw images with their subjects and score. {title}. A "
            "missed search shows the probe and the wrong answer. In the last two rows, the score "
            "is a mean over the second subject's images."
        )
        yield Chart(
            file_name("errors", result.experiment, result.model, result.job.key[:6]),
            caption,
            figure,
            result.experiment,
            result.dataset,
        )
