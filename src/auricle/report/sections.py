"""What the page shows where: each experiment, the papers' tables, and what is folded away."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from auricle.config.studies import Titles
from auricle.report.figures.curves import cmc_charts, learning_charts
from auricle.report.figures.deocclusion import occlusion_sheets, restoration_strips
from auricle.report.figures.errors import error_sheets
from auricle.report.figures.explanations import explanation_sheets
from auricle.report.figures.figure import Chart
from auricle.report.figures.images import contact_sheets, gradcam_charts
from auricle.report.figures.overview import cost_charts, published_chart, result_charts
from auricle.report.figures.plots import paper_plots
from auricle.report.figures.protocols import protocol_charts
from auricle.report.figures.verification import overlap_charts, score_charts
from auricle.report.findings import Findings
from auricle.report.names import set_title
from auricle.report.outputs import PAPERS, shown_tables, tables_by_section
from auricle.report.papers.cells import paper_cells
from auricle.report.table import NOT_MEASURABLE, Table

_LONG = 25  # rows
_OPEN = (
    "ablation",
    "comparisons",
    "occlusion",
    "search",
    "pairs",
    "fairness",
    "deocclusion_effect",
)

Item = Table | Chart


@dataclass
class Section:
    """A part of the page. It shows `items`, and folds `more` away."""

    title: str
    text: str = ""
    items: list[Item] = field(default_factory=list)
    more: list[Item] = field(default_factory=list)

    def add(self, item: Item, is_open: bool) -> None:
        is_long = isinstance(item, Table) and (item.folded or len(item.rows) > _LONG)
        (self.items if is_open and not is_long else self.more).append(item)


def page_sections(findings: Findings) -> tuple[list[Section], list[Section]]:
    """The experiments' sections, and those that follow them."""
    config, cells = findings.config, paper_cells(findings)

    def of_sets(references: list[str]) -> str:
        return ", ".join(set_title(config, reference) for reference in references)

    titles = Titles(of_sets, config.title)
    experiments = {
        name: Section(config.title(name), config.experiments[name].describe(titles))
        for name in findings.plan.experiments
    }
    papers, images = Section("Beside the papers"), Section("Data and tools")
    provenance = Section("Provenance")
    for chart in result_charts(findings):
        section = experiments[chart.experiment]
        section.add(chart, len(section.items) < 4)
    for chart in chain(paper_plots(findings), occlusion_sheets(findings.plan)):
        experiments[chart.experiment].add(chart, True)

    every = tables_by_section(findings)
    own = iter(dict.fromkeys(each.first.experiment for each in findings.groups()))
    for heading, tables in shown_tables(findings, every).items():
        for table in tables:
            if heading == "Experiments":
                experiments[next(own)].add(table, True)
            elif table.name in PAPERS:
                matched = [cell for cell in cells if cell.table == table.name]
                is_finding = table.name != "ensembles_table5"  # which has only sizes and times
                if matched:
                    papers.add(published_chart(table.name, matched), is_finding)
                papers.add(table, (bool(matched) and is_finding) or table.name.endswith("_effect"))
            elif heading == "Provenance":
                provenance.add(table, False)
            elif "Experiment" in table.columns:
                for name, section in experiments.items():
                    if (part := _part_of(table, {name, config.title(name)})).rows:
                        section.add(part, table.name in _OPEN)
            else:
                images.add(table, table.name == "datasets")

    for chart in _further_charts(findings):
        experiments.get(chart.experiment, images).add(chart, False)
    verification = findings.groups("verification")
    is_published = any(cell.table == "overlap_table2" for cell in cells)
    papers.more += overlap_charts(verification, with_published=is_published)
    return list(experiments.values()), [
        s for s in (papers, images, provenance) if s.items or s.more
    ]


def _further_charts(findings: Findings) -> Iterator[Chart]:
    return chain(
        cmc_charts(findings.groups("identification")),
        score_charts(findings.groups("verification")),
        cost_charts(findings),
        protocol_charts(findings),
        gradcam_charts(findings.plan),
        error_sheets(findings),
        explanation_sheets(findings),
        learning_charts(findings),
        restoration_strips(findings.plan),
        contact_sheets(findings.plan),
    )


def _part_of(table: Table, names: set[str]) -> Table:
    """One experiment's rows. The labels that they all share move into a note."""
    rows = [row for row in table.rows if row["Experiment"] in names]
    labels = table.columns[: table.labels]
    shared = [c for c in labels if len({row.get(c, "") for row in rows}) == 1 and c != "Model"]
    note = " ".join(f"{c}: {rows[0][c]}." for c in shared if c != "Experiment" and rows[0].get(c))
    blank = {None, "", NOT_MEASURABLE}
    empty = [c for c in table.columns[table.labels :] if {row.get(c) for row in rows} <= blank]
    rows = [{c: row.get(c, "") for c in table.columns if c not in shared + empty} for row in rows]
    notes = [*filter(None, [note]), *table.notes]
    return replace(table, rows=rows, labels=len(labels) - len(shared), notes=notes)
