"""Which tables a run has, and writing them with the files that programs read."""

from dataclasses import replace

import pandas as pd

from auricle.config.datasets import split_reference
from auricle.config.model_names import VGGS, parse_vit
from auricle.data.spreadsheets import write_csv
from auricle.files import atomic, write_json
from auricle.plan import Plan
from auricle.report import frames
from auricle.report.choices import with_choices
from auricle.report.comparisons import comparisons_frame
from auricle.report.learning_curves import curves_frame
from auricle.report.papers import deocclusion, ensembles, overlap
from auricle.report.protocols import errors_frame, fairness_frame, write_for_others
from auricle.report.provenance import describe_run
from auricle.report.seed_groups import SeedGroup, seed_groups_of
from auricle.report.tables import data, occlusion, protocols, results
from auricle.report.tables.choices import ablation_table, validation_table
from auricle.report.tables.lineage import lineage_table
from auricle.report.tables.near_duplicates import near_duplicates_table
from auricle.report.tables.table import Table, latex_document


def long_tables(plan: Plan) -> dict[str, pd.DataFrame]:
    """What tables are made from, by the name of its CSV file."""
    return {
        "breakdowns": frames.breakdowns_frame(plan),
        "comparisons": comparisons_frame(plan),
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
    sections = {
        "Results": [
            results.identification_table(identification),
            results.verification_table(verification),
            *results.other_studies_tables(seed_groups_of(plan)),
            results.comparisons_table(plan.config, long["comparisons"]),
            ablation_table(plan, long["comparisons"]),
            validation_table(plan),
            near_duplicates_table(plan),
        ]
    }
    if "identification" in studies:
        sections["Identification"] = [
            _folded_if_foreign(ensembles.table2(identification), identification),
            replace(ensembles.table5(plan), folded=not plan.stage("timing")),
        ]
    if "verification" in studies:
        sections["Verification"] = [
            overlap.table1(plan),
            _folded_if_foreign(overlap.table2(verification), verification),
            overlap.classes_table(verification),
            _folded_if_foreign(overlap.overlap_table(verification), verification),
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
            _folded_if_foreign(deocclusion.table1(plan.config, verification), verification),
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
    return {name: [table for table in tables if table.rows] for name, tables in sections.items()}


def _folded_if_foreign(table: Table, seed_groups: list[SeedGroup]) -> Table:
    """With none of the papers' models or datasets, a paper's table is nearly all "not run"."""

    def is_of_a_paper(each: SeedGroup) -> bool:
        dataset = each.config.datasets[split_reference(each.first.dataset)[0]]
        return bool(dataset.published or each.first.model in VGGS or parse_vit(each.first.model))

    return replace(table, folded=not any(map(is_of_a_paper, seed_groups)))


def _compares_conditions(plan: Plan) -> bool:
    cells = [cell for cell in plan.cells + plan.skipped if cell.study == "verification"]
    cells = [cell for cell in cells if not cell.mixes_conditions]
    restored = {c.experiment for c in cells if deocclusion.restores(plan.config, c.condition)}
    compared = {(c.experiment, c.condition) for c in cells if c.experiment in restored}
    return len(compared) > len(restored)


def write_tables(plan: Plan) -> None:
    """Write the results folder's CSV files, run.json, tables/ and tables.tex from the store."""
    plan = with_choices(plan)
    long = long_tables(plan)
    for name, frame in ({"metrics": frames.metrics_frame(plan)} | long).items():
        with atomic(plan.results / f"{name}.csv") as path:
            write_csv(frame, path)
    with atomic(plan.results / "run.json") as path:
        write_json(path, describe_run(plan))
    write_for_others(plan)
    tables = [table for section in tables_by_section(plan, long).values() for table in section]
    with atomic(plan.results / "tables") as folder:
        folder.mkdir()
        for table in tables:
            table.write(folder)
    with atomic(plan.results / "tables.tex") as path:
        path.write_text(latex_document(tables, "tables"), encoding="utf-8")
