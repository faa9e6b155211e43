"""Which tables a run has, and writing them with the files that programs read."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from auricle.data.spreadsheets import write_csv
from auricle.files import write_json
from auricle.plan import Plan
from auricle.report.collect import collect
from auricle.report.findings import Findings
from auricle.report.names import unused_name
from auricle.report.output_folder import TABLE_FORMS, names_taken, results_folder
from auricle.report.papers import deocclusion, ensembles, overlap
from auricle.report.papers.cells import as_far_as_run, paper_cells
from auricle.report.protocol_exports import write_protocols_and_scores
from auricle.report.provenance import describe_run
from auricle.report.redaction import Redaction
from auricle.report.references import bibliography
from auricle.report.summary import summarise
from auricle.report.table import Table, latex_document
from auricle.report.tables import data, occlusion, protocols, results
from auricle.report.tables.choices import ablation_table, validation_table
from auricle.report.tables.costs import costs_table
from auricle.report.tables.experiments import experiment_tables
from auricle.report.tables.lineage import lineage_table
from auricle.report.tables.near_duplicates import near_duplicates_table

# The papers' tables, each with the table that a run needs a cell of for it to be shown.
PAPERS = {
    "ensembles_table2": "ensembles_table2",
    "ensembles_table5": "ensembles_table5",
    "overlap_table1": "overlap_table2",
    "overlap_table2": "overlap_table2",
    "overlap_classes": "overlap_table2",
    "overlap_effect": None,
    "deocclusion_table1": "deocclusion_table1",
    "deocclusion_effect": None,
}


def tables_by_section(findings: Findings) -> dict[str, list[Table]]:
    """A run's tables that have rows, under the headings of the page's sections."""
    identification, verification = (
        findings.groups("identification"),
        findings.groups("verification"),
    )
    studies = {cell.study for cell in findings.plan.results + findings.plan.skipped}
    sections: dict[str, list[Table]] = {
        "Experiments": list(experiment_tables(findings)),
        "Results": [
            results.identification_table(identification),
            results.verification_table(verification),
            *results.other_studies_tables(findings.groups()),
            results.comparisons_table(findings.config, findings.comparisons),
            ablation_table(findings),
            validation_table(findings),
            near_duplicates_table(findings),
            costs_table(findings),
        ],
    }
    if "identification" in studies:
        sections["Identification"] = [
            ensembles.table2(identification),
            ensembles.table5(findings.plan),
        ]
    if "verification" in studies:
        sections["Verification"] = [
            overlap.table1(findings.plan),
            overlap.table2(verification),
            overlap.classes_table(verification),
            overlap.overlap_table(verification),
            results.calibration_table(verification),
        ]
    sections["Protocols"] = [
        protocols.search_table(findings),
        protocols.pairs_table(findings),
        protocols.folds_table(findings),
        protocols.fairness_table(findings),
    ]
    sections["Errors"] = [protocols.doubts_table(findings)]
    sections["De-occlusion"] = [
        occlusion.restored_table(findings.plan),
        occlusion.masks_table(findings.plan),
        occlusion.occlusion_table(findings.plan, findings.occlusion),
    ]
    if _compares_conditions(findings.plan):
        sections["De-occlusion"][:0] = [
            deocclusion.table1(findings.config, verification),
            deocclusion.gains_table(findings.config, verification),
        ]
    sections["Groups"] = [results.breakdowns_table(findings.config, findings.breakdowns)]
    sections["Images"] = [
        data.datasets_table(findings.plan),
        data.dropped_table(findings.plan),
        data.stages_table(findings.plan),
        data.passed_through_table(findings.plan),
    ]
    sections["Provenance"] = [lineage_table(findings)]
    taken = names_taken(results_folder(findings.plan), "tables", *TABLE_FORMS)

    def named_apart(table: Table) -> Table:
        taken.append(unused_name(table.name, taken))
        return replace(table, name=taken[-1])

    return {name: [named_apart(t) for t in tables if t.rows] for name, tables in sections.items()}


def shown_tables(findings: Findings, sections: dict[str, list[Table]]) -> dict[str, list[Table]]:
    """Those for the page and tables.tex. A paper's table is cut to what the run has of it."""
    run = {None, *(cell.table for cell in paper_cells(findings))}

    def shown(table: Table) -> Iterator[Table]:
        if table.name not in PAPERS:
            yield table
        elif PAPERS[table.name] in run:
            ours = as_far_as_run(table)
            if any(row.get("Run") != "published" for row in ours.rows):
                yield ours

    return {name: [s for t in tables for s in shown(t)] for name, tables in sections.items()}


def _compares_conditions(plan: Plan) -> bool:
    cells = [cell for cell in plan.results + plan.skipped if cell.study == "verification"]
    cells = [cell for cell in cells if not cell.mixes_conditions]
    restored = {c.experiment for c in cells if deocclusion.restores(plan.config, c.condition)}
    compared = {(c.experiment, c.condition) for c in cells if c.experiment in restored}
    return len(compared) > len(restored)


def write_tables(plan: Plan) -> None:
    """Write the results folder's CSV files, run.json, tables/ and tables.tex from the store."""
    findings, folder = collect(plan), results_folder(plan)
    plan = findings.plan
    for name, frame in findings.frames.items():
        with folder.writing(f"{name}.csv") as path:
            write_csv(frame, path)
    with folder.writing("run.json") as path:
        write_json(path, describe_run(plan))
    write_protocols_and_scores(plan, folder)
    Redaction(plan.config).write_key(plan.folder.name)
    with folder.writing("summary.json") as path:
        write_json(path, summarise(findings))
    with folder.writing("references.bib") as path:
        path.write_text(bibliography(plan), encoding="utf-8")
    sections = tables_by_section(findings)
    with folder.replacing("tables") as made:
        for table in chain(*sections.values()):
            table.write(made)
    with folder.writing("tables.tex") as path:
        shown = list(chain(*shown_tables(findings, sections).values()))
        path.write_text(latex_document(shown, "tables"), encoding="utf-8")
