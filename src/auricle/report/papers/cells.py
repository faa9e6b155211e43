"""Which cells of the papers' tables a run has, each with our figure and the published one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from auricle.config.model_names import model_title, parse_vit
from auricle.data.image_set import rows_of
from auricle.plan import Plan
from auricle.report.findings import Findings
from auricle.report.papers import deocclusion, ensembles, overlap
from auricle.report.papers.published import published
from auricle.report.seed_groups import SeedGroup, with_figures
from auricle.report.table import NOT_RUN, Table

_PUBLISHED = " published"


class Cell(NamedTuple):
    """One of our figures that a paper has too."""

    table: str  # the name of its files
    metric: str
    group: str  # such as its dataset
    ours: float
    theirs: float


def paper_cells(findings: Findings) -> list[Cell]:
    """The cells of all papers' tables that this run has a figure for."""
    return [
        *_ensembles(findings),
        *_sizes(findings.plan),
        *_overlap(findings),
        *_deocclusion(findings),
    ]


def as_far_as_run(table: Table) -> Table:
    """A paper's table without the rows and datasets in which we have no figure."""
    ours = [c for c in table.columns[table.labels :] if not c.endswith(_PUBLISHED)]
    kept = [
        n
        for n, row in enumerate(table.rows)
        if any(row.get(c, "") not in ("", NOT_RUN) for c in ours)
    ]
    unrun = {c for c in ours if all(table.rows[n].get(c) == NOT_RUN for n in kept)}
    rows = [
        {c: text for c, text in table.rows[n].items() if c.removesuffix(_PUBLISHED) not in unrun}
        for n in kept
    ]
    colours = {(kept.index(n), c): shade for (n, c), shade in table.colours.items() if n in kept}
    return replace(table, rows=rows, colours=colours)


def _as_published(findings: Findings, study: str) -> list[SeedGroup]:
    return with_figures(each.as_published for each in findings.groups(study))


def _ensembles(findings: Findings) -> Iterator[Cell]:
    printed = published("ensembles_table2").set_index(["dataset", "strategy", "model"])["rank1"]
    for each in _as_published(findings, "identification"):
        if (place := ensembles.paper_row(each)) and place in printed:
            ours = 100 * (each.mean("rank1") or 0)
            yield Cell("ensembles_table2", "Rank-1 (%)", each.title, ours, printed[place])


def _sizes(plan: Plan) -> Iterator[Cell]:
    printed = published("ensembles_table5").set_index("model")["parameters"]
    for job in plan.stage("timing"):
        for row in rows_of(pd.read_csv(job.path / "timing.csv")):
            if row["model"] in printed:
                figures = row["parameters"] / 1e6, printed[row["model"]] / 1e6
                yield Cell(
                    "ensembles_table5", "Parameters (M)", model_title(row["model"]), *figures
                )


def _overlap(findings: Findings) -> Iterator[Cell]:
    printed = _aucs(published("overlap_table2"), "size", "patch", "stride", "dataset")
    for each in _as_published(findings, "verification"):
        if (vit := parse_vit(each.first.model)) is None:
            continue
        if (place := (vit.size.upper(), *vit[1:], overlap.paper_dataset(each))) in printed:
            group = f"{each.title}, by {each.first.protocol}"
            yield Cell("overlap_table2", "AUC", group, each.mean("auc") or 0, printed[place])


def _deocclusion(findings: Findings) -> Iterator[Cell]:
    printed = _aucs(deocclusion.published_cells(), "model", "input", "dataset")
    for run, _ in deocclusion.restoring_runs(
        findings.config, _as_published(findings, "verification")
    ):
        for each in run:
            role = deocclusion.role_of(findings.config, each.first.condition)
            if (place := (each.first.model, role, overlap.paper_dataset(each))) in printed:
                yield Cell(
                    "deocclusion_table1", "AUC", each.title, each.mean("auc") or 0, printed[place]
                )


def _aucs(table: pd.DataFrame, *keys: str) -> dict[Any, float]:
    return table.set_index(list(keys))["auc"].to_dict()
