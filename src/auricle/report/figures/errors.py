"""Sheets of a recogniser's worst errors, and of the labels that it doubts."""

from collections.abc import Iterator

import pandas as pd

from auricle.config.datasets import split_reference
from auricle.data.image_set import ImageSet, rows_of
from auricle.plan import Plan, sources
from auricle.report.figures.figure import Chart
from auricle.report.figures.sheets import PER_ROW, say_none, sheet, show
from auricle.report.names import file_name
from auricle.report.protocols import analysed, analysis_file

_KINDS = {
    "false_match": "False matches",
    "false_non_match": "False non-matches",
    "missed_search": "Missed searches",
    "wrong_label": "Doubtful labels",
    "same_person": "Perhaps one person",
}


def error_sheets(plan: Plan) -> Iterator[Chart]:
    """A sheet for each system, by its first seed."""
    for each in analysed(plan, "errors"):
        cell = each.first
        found = pd.read_parquet(analysis_file(cell, "errors.parquet"))
        images = ImageSet(sources.raw(plan.config, split_reference(cell.dataset)[0]).path)
        title = f"{each.title}: {each.label}, protocol {cell.protocol}"
        figure, grid = sheet(title, list(_KINDS.values()))
        for plots, kind in zip(grid, _KINDS, strict=True):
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
            file_name("errors", cell.experiment, cell.model, cell.job.key[:6]),
            caption,
            figure,
            cell.experiment,
            cell.dataset,
        )
