"""The folders protocols/ and scores/, with which others can repeat or rescore an experiment."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from auricle.config.datasets import split_reference
from auricle.config.studies import Study
from auricle.data.pseudonyms import Pseudonyms
from auricle.data.spreadsheets import write_csv
from auricle.files import link_or_copy
from auricle.plan import Plan, sources
from auricle.plan.jobs import Job
from auricle.plan.near_duplicates import fitted_before
from auricle.plan.results import Result
from auricle.report.names import file_name, unused_name
from auricle.report.outcomes import analysis_file
from auricle.report.output_folder import names_taken
from auricle.store.checksums import checksums_in
from auricle.studies.identities import read_members, read_split
from auricle.written import OutputFolder


class _File(NamedTuple):
    names: tuple[str, ...]  # results that share a file give it the same ones
    write: Callable[[Path], None]
    ending: str = ".csv"


def write_protocols_and_scores(plan: Plan, results: OutputFolder) -> None:
    """Write protocols/ and scores/, as far as the experiments' `write` asks for them."""
    for folder, files_of in (("protocols", _protocol_files), ("scores", _score_files)):
        files: dict[tuple[str, ...], _File] = {}
        for result in plan.results:
            experiment = plan.config.experiments[result.experiment]
            if isinstance(experiment, Study) and folder in experiment.write:
                for file in files_of(plan, result):
                    files.setdefault((*file.names, file.ending), file)
        with results.replacing(folder) as made:
            taken = {
                file.ending: names_taken(results, folder, file.ending) for file in files.values()
            }
            for names, write, ending in files.values():
                taken[ending].append(name := unused_name(file_name(*names), taken[ending]))
                write(made / (name + ending))


def _score_files(plan: Plan, result: Result) -> Iterator[_File]:
    system = result.experiment, result.dataset, result.condition, result.model, result.recipe_title
    names = *system, result.protocol, f"seed{result.seed}", result.job.key[:6]
    for file in _analysed(result, "scores"):
        yield _File(names, partial(link_or_copy, file), f"_{file.name}")


def _protocol_files(plan: Plan, result: Result) -> Iterator[_File]:
    def listing(read: Callable[[], pd.DataFrame], reference: str, *names: str) -> _File:
        def write(target: Path) -> None:
            index = sources.index(plan.config, split_reference(reference)[0])
            table = read().filter(["path", "subject", "role"])
            layout, checksums = index.settings["layout"], checksums_in(index.path)
            write_csv(Pseudonyms().of_images(table, layout, checksums), target)

        return _File((result.experiment, reference, *names), write)

    if result.job.stage == "rank":
        (split,) = fitted_before(result.job)
        yield listing(partial(read_split, split), result.dataset, f"split_seed{result.seed}")
    for part in _parts(result):
        yield listing(partial(read_members, part.path), part.name)
    for file in _analysed(result, "protocols"):
        names = result.experiment, result.dataset, result.protocol, file.stem
        yield _File(names, partial(link_or_copy, file))


def _analysed(result: Result, folder: str) -> list[Path]:
    has_files = result.analysis and not result.diverged
    return sorted(analysis_file(result, folder).glob("*")) if has_files else []


def _parts(result: Result) -> list[Job]:
    """The sets that a verification result was tested, trained and calibrated on."""
    if result.job.stage != "verify":
        return []
    (audit,) = result.job.parents_as("audit")
    return [part for part in audit.all_parents if part.stage == "members"]
