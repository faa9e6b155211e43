"""What the further protocols add to a results folder: fairness.csv, errors.csv and two folders."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from auricle.config.datasets import split_reference
from auricle.config.studies import Study
from auricle.data.image_set import ImageSet
from auricle.data.sources import checksums_in
from auricle.data.spreadsheets import write_csv
from auricle.files import link_or_copy, read_json, replace_own_files
from auricle.metrics.estimate import Estimate
from auricle.metrics.intervals import interval
from auricle.plan import Plan, sources
from auricle.plan.jobs import Job
from auricle.plan.results import CELL_COLUMNS, Result
from auricle.report.names import file_name
from auricle.report.seed_groups import GROUP_COLUMNS, SeedGroup, seed_groups_of
from auricle.studies.identities import read_members

_FAIRNESS = ["attribute", "group", "images", "subjects", "metric", "mean", "low", "high"]
_ERRORS = ["kind", "subject", "image", "other_subject", "other_image", "score", "own_score"]


def analysed(plan: Plan, protocol: str) -> list[SeedGroup]:
    """The results whose experiment asks for this protocol. A cross-validation has it by fold."""
    groups = seed_groups_of(plan, "verification", with_folds=True)
    return [each for each in groups if (job := each.first.analysis) and protocol in job.settings]


def analysis_file(result: Result, name: str) -> Path:
    """A file of a result's `analyse` job."""
    assert result.analysis is not None
    return result.analysis.path / name


def fairness_frame(plan: Plan) -> pd.DataFrame:
    """fairness.csv: each group's FMR and FNMR, as a mean over seeds with its interval."""
    rows = [row for each in analysed(plan, "fairness") for row in fairness_rows(each)]
    return pd.DataFrame(rows, columns=[*GROUP_COLUMNS, *plan.config.swept, *_FAIRNESS])


def fairness_rows(seed_group: SeedGroup) -> Iterator[dict[str, Any]]:
    """One system's rows of fairness.csv. A rate that can't be measured has no `mean`."""
    files = (analysis_file(cell, "fairness.json") for cell in seed_group.cells)
    for seeds in zip(*(read_json(file)["groups"] for file in files), strict=True):
        for metric in ("fmr", "fnmr"):
            row = seed_group.key | seeds[0] | {"metric": metric}
            estimates = [Estimate(**each[metric]) for each in seeds if each[metric]]
            yield row | (asdict(interval(estimates)) if estimates else {})


def errors_frame(plan: Plan) -> pd.DataFrame:
    """errors.csv: each result's worst errors and doubtful labels."""
    tables = [
        pd.read_parquet(analysis_file(cell, "errors.parquet")).assign(**cell.key)
        for each in analysed(plan, "errors")
        for cell in each.cells
    ]
    columns = [*CELL_COLUMNS, *plan.config.swept, *_ERRORS, "false_matches", "false_non_matches"]
    return (pd.concat(tables) if tables else pd.DataFrame()).reindex(columns=columns)


def write_for_others(plan: Plan) -> None:
    """Write protocols/ and scores/, as far as the experiments' `write` asks for them."""
    for name, write in (("protocols", _write_protocol), ("scores", _link_scores)):
        asking = [
            n
            for n, e in plan.config.experiments.items()
            if isinstance(e, Study) and name in e.write
        ]
        with TemporaryDirectory(prefix=".partial-", dir=plan.results) as made:
            for result in (cell for cell in plan.cells if cell.experiment in asking):
                write(plan, result, Path(made))
            replace_own_files(plan.results / name, Path(made))


def _link_scores(plan: Plan, result: Result, folder: Path) -> None:
    names = [result.experiment, result.dataset, result.condition, result.model, result.recipe_title]
    name = file_name(*names, result.protocol, f"seed{result.seed}", result.job.key[:6])
    for file in sorted(analysis_file(result, "scores").glob("*")) if result.analysis else []:
        link_or_copy(file, folder / f"{name}_{file.name}")


def _write_protocol(plan: Plan, result: Result, folder: Path) -> None:
    """Results share their protocols, so each file is written for the first that has it."""

    def write(images: pd.DataFrame, reference: str, *names: str) -> None:
        if not (file := folder / f"{file_name(result.experiment, reference, *names)}.csv").exists():
            index = sources.index(plan.config, split_reference(reference)[0])
            checksums = checksums_in(index.path)
            table = images.filter(["path", "subject", "role"])
            write_csv(table.assign(sha256=images["path"].map(checksums)), file)

    if result.job.stage == "rank":
        (split,) = result.job.parents_as("members")[0].parents_as("split")
        paths = ImageSet(split.input("images")).manifest[["id", "path"]]
        roles = pd.read_parquet(split.path / "split.parquet").merge(paths, on="id")
        write(roles, result.dataset, f"split_seed{result.seed}")
    for part in _parts(result):
        write(read_members(part.path), part.name)
    for file in sorted(analysis_file(result, "protocols").glob("*")) if result.analysis else []:
        name = file_name(result.experiment, result.dataset, result.protocol, file.stem)
        if not (target := folder / f"{name}.csv").exists():
            link_or_copy(file, target)


def _parts(result: Result) -> list[Job]:
    """The sets that a verification result was tested, trained and calibrated on."""
    if result.job.stage != "verify":
        return []
    (audit,) = result.job.parents_as("audit")
    return [part for part in audit.all_parents if part.stage == "members"]
