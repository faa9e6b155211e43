"""Pairs of images with the places that raise and lower their score."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import matplotlib

from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, rows_of
from auricle.plan.explanations import EXPLAINED_KINDS
from auricle.report.figures.errors import KINDS
from auricle.report.figures.figure import DPI, STYLE, Chart, panels
from auricle.report.figures.sheets import say_none, sheet, show
from auricle.report.findings import Findings
from auricle.report.names import file_name
from auricle.report.seed_groups import SeedGroup

_KEY = "Red places raise the score, and blue ones lower it."


def write_explanation(rows: Mapping[str, Sequence[Pixels]], score: float, file: Path) -> None:
    """Draw a pair as a PNG file. Each condition has both images, each plain and then tinted."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        title = f"The score is {score:.3f}. {_KEY}"
        figure, plots = panels(4 * len(rows), title, (1.7, 2.4), columns=4, square=False)
        for number, (condition, images) in enumerate(rows.items()):
            for plot, pixels, name in zip(plots[4 * number :], images, "AABB", strict=False):
                plot.imshow(pixels)
                plot.set_axis_off()
                plot.set_title(name if condition == "raw" else f"{name}, {condition}")
        figure.savefig(file, format="png", dpi=DPI)


def explanation_sheets(findings: Findings) -> Iterator[Chart]:
    """A sheet for each system whose worst pairs were explained."""
    for group, folder in _explained(findings):
        if not len(pairs := ImageSet(folder)):
            continue
        result = group.first
        title = f"{group.title}: {group.label}, protocol {result.protocol}"
        figure, grid = sheet(title, [KINDS[kind] for kind in EXPLAINED_KINDS])
        for plots, kind in zip(grid, EXPLAINED_KINDS, strict=True):
            if not (rows := rows_of(pairs.manifest[pairs.manifest["kind"] == kind])):
                say_none(plots[0])
            for number, (plot, row) in enumerate(zip(plots, rows, strict=False)):
                score = f"score {row['score']:.2f}"
                show(plot, pairs[row["id"]], score if number % 4 == 0 else "")
        caption = f"The worst pairs, explained. {_KEY} {title}."
        if result.mixes_conditions:
            caption += " Only the members of one condition are shown."
        name = file_name("explained", result.experiment, result.model, result.job.key[:6])
        yield Chart(name, caption, figure, result.experiment, result.dataset)


def _explained(findings: Findings) -> Iterator[tuple[SeedGroup, Path]]:
    for group in findings.analysed("errors"):
        analysis = group.first.analysis
        if analysis and (job := findings.plan.explanations.get(analysis.path)):
            yield group, job.path
