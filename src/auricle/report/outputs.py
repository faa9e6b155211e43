"""Which tables a run has, and writing them with the files that programs read."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import pandas as pd

from auricle.data.spreadsheets import write_csv
from auricle.files import write_json
from auricle.plan import Plan
from auricle.report import frames
from auricle.report.comparisons import comparisons_frame
from auricle.report.costs import costs_frame, costs_table
from auricle.report.for_others import write_for_others
from auricle.report.learning_curves import curves_frame
from auricle.report.names import unused_name
from auricle.report.outcomes import with_outcomes
from auricle.report.output_folder import TABLE_FORMS, names_taken, results_folder
from auricle.report.papers import deocclusion, ensembles, overlap
from auricle.report.papers.cells import as_far_as_run, paper_cells
from auricle.report.protocols import errors_frame, fairness_frame
from auricle.report.provenance import describe_run
from auricle.report.redaction import Redaction
from auricle.report.references import bibliography
from auricle.report.seed_groups import seed_groups_of
from auricle.report.summary import summarise
from auricle.report.tables import data, occlusion, protocols, results
from auricle.report.tables.choices import ablation_table, validation_table
from auricle.report.tables.experiments import experiment_tables
from auricle.report.tables.lineage import lineage_table
from auricle.report.tables.near_duplicates import near_duplicates_table
from auricle.report.tables.table import Table, latex_document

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


def long_tables(plan: Plan) -> dict[str, pd.DataFrame]:
    """What tables are made from, by the name of its CSV file."""
    return {
        "breakdowns": frames.breakdowns_frame(plan),
        "comparisons": comparisons_frame(plan),
        "costs": costs_frame(plan),
        "curves": curves_frame(plan),
        "errors": errors_frame(plan),
        "fairness": fairness_frame(plan),
        "occlusion": occlusion.occlusion_frame(plan),
    }


def tables_by_section(plan: Plan, long: dict[str, pd.DataFrame]) -> dict[str, list[Table]]:
    """A run's tables that have rows, under the headings of the page's sections."""
    identification, verification = (
        seed_groups_of(plan, "identification"),
        seed_groups_of(plan, "verification"),
    )
    studies = {cell.study for cell in plan.cells + plan.skipped}
    sections: dict[str, list[Table]] = {
        "Experiments": list(experiment_tables(plan)),
        "Results": [
            results.identification_table(identification),
            results.verification_table(verification),
            *results.other_studies_tables(seed_groups_of(plan)),
            results.comparisons_table(plan.config, long["comparisons"]),
            ablation_table(plan, long["comparisons"]),
            validation_table(plan),
            near_duplicates_table(plan),
            costs_table(plan),
        ],
    }
    if "identification" in studies:
        sections["Identification"] = [
            ensembles.table2(identification),
            ensembles.table5(plan),
        ]
    if "verification" in studies:
        sections["Verification"] = [
            overlap.table1(plan),
            overlap.table2(verification),
            overlap.classes_table(verification),
            overlap.overlap_table(verification),
            results.calibration_table(verification),
        ]
    sections["Protocols"] = [
        protocols.search_table(plan),
        protocols.pairs_table(plan),
        protocols.folds_table(plan),
        protocols.fairness_table(plan),
    ]
    sections["Errors"] = [protocols.doubts_table(plan)]
    sections["De-occlusion"] = [
        occlusion.restored_table(plan),
        occlusion.masks_table(plan),
        occlusion.occlusion_table(plan, long["occlusion"]),
    ]
    if _compares_conditions(plan):
        sections["De-occlusion"][:0] = [
            deocclusion.table1(plan.config, verification),
            deocclusion.gains_table(plan.config, verification),
        ]
    sections["Groups"] = [results.breakdowns_table(plan.config, long["breakdowns"])]
    sections["Images"] = [
        data.datasets_table(plan),
        data.dropped_table(plan),
        data.stages_table(plan),
        data.passed_through_table(plan),
    ]
    sections["Provenance"] = [lineage_table(plan)]
    taken = names_taken(results_folder(plan), "tables", *TABLE_FORMS)

    def named_apart(table: Table) -> Table:
        taken.append(unused_name(table.name, taken))
        return replace(table, name=taken[-1])

    return {name: [named_apart(t) for t in tables if t.rows] for name, tables in sections.items()}


def shown_tables(plan: Plan, sections: dict[str, list[Table]]) -> dict[str, list[Table]]:
    """Those for the page and tables.tex. A paper's table is cut to what the run has of it."""
    run = {None, *(cell.table for cell in paper_cells(plan))}

    def shown(table: Table) -> Iterator[Table]:
        if table.name not in PAPERS:
            yield table
        elif PAPERS[table.name] in run:
            ours = as_far_as_run(table)
            yield from [ours] * any(row.get("Run") != "published" for row in ours.rows)

    return {name: [s for t in tables for s in shown(t)] for name, tables in sections.items()}


def _compares_conditions(plan: Plan) -> bool:
    cells = [cell for cell in plan.cells + plan.skipped if cell.study == "verification"]
    cells = [cell for cell in cells if not cell.mixes_conditions]
    restored = {c.experiment for c in cells if deocclusion.restores(plan.config, c.condition)}
    compared = {(c.experiment, c.condition) for c in cells if c.experiment in restored}
    return len(compared) > len(restored)


def write_tables(plan: Plan) -> None:
    """Write the results folder's CSV files, run.json, tables/ and tables.tex from the store."""
    plan, folder = with_outcomes(plan), results_folder(plan)
    long = long_tables(plan)
    for name, frame in ({"metrics": frames.metrics_frame(plan)} | long).items():
        with folder.writing(f"{name}.csv") as path:
            write_csv(frame, path)
    with folder.writing("run.json") as path:
        write_json(path, describe_run(plan))
    write_for_others(plan, folder)
    Redaction(plan.config).write_key(plan.results.name)
    with folder.writing("summary.json") as path:
        write_json(path, summarise(plan, long["comparisons"]))
    with folder.writing("references.bib") as path:
        path.write_text(bibliography(plan), encoding="utf-8")
    sections = tables_by_section(plan, long)
    with folder.replacing("tables") as made:
        for table in chain(*sections.values()):
            table.write(made)
    with folder.writing("tables.tex") as path:
        shown = list(chain(*shown_tables(plan, sections).values()))
        path.write_text(latex_document(shown, "tables"), encoding="utf-8")
