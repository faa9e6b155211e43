"""The work behind `auricle score`. It lies apart, so that only that command loads it."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from auricle.config.protocols import FMRS, PairSet, Search
from auricle.config.schema import parse_settings
from auricle.data.external import read_array
from auricle.data.score_files import read_comparisons, read_score_list
from auricle.data.score_matrices import why_scores
from auricle.data.spelling import side_named
from auricle.data.splits import subject_folds
from auricle.data.spreadsheets import read_spreadsheet, write_csv
from auricle.data.subject_ids import (
    possible_people,
    quoted,
    read_people,
)
from auricle.errors import AuricleError
from auricle.metrics.estimate import Estimate
from auricle.metrics.evaluation import evaluate
from auricle.metrics.intervals import interval
from auricle.metrics.threads import thread_count
from auricle.studies.analysis import error_threshold, shared_threshold
from auricle.studies.cross_validation import mean_estimates, mean_metrics
from auricle.studies.file_scores import score_comparisons
from auricle.studies.protocols import ERROR_COLUMNS, Scored, TestSet
from auricle.studies.score_exports import BOB_COLUMNS, write_bob_scores, write_pair_scores
from auricle.written import OutputFolder, starts_with_header

_WRITERS = {".csv": write_bob_scores, ".tsv": write_pair_scores}


def of_files(
    genuine: Path | None,
    impostor: Path | None,
    scores: Path | None,
    distances: bool,
    threshold: float | None,
) -> dict[str, Any]:
    """The metrics of PyEER's two files, or of one of bob's."""
    if threshold is not None and not math.isfinite(threshold):
        raise AuricleError(f"--threshold is {threshold}. Give a score.")
    files = list(filter(None, [genuine, impostor, scores]))
    if scores:
        table = read_comparisons(scores)
        ids = {
            name
            for column in ("claimed", "real")
            if column in table
            for name in table[column].unique()
        }
        # The file's ids are its maker's protocol, which may well tell a person's ears apart.
        if alike := [group for group in possible_people(ids) if len(group) > 1]:
            _warn(
                f"{scores}: some ids differ only in case, spelling or side, such as "
                f"{quoted(alike[0])}, and count as two people."
            )
    else:
        lists = list(map(read_score_list, files))
        kinds = np.repeat([True, False], list(map(len, lists)))
        table = pd.DataFrame({"genuine": kinds, "score": np.concatenate(lists)})
    if distances:
        table, threshold = table.assign(score=-table["score"]), threshold and -threshold
    with naming(*files):
        metrics = score_comparisons(table, threshold)
    if "probe" in table and "rank1" not in metrics:
        _warn(f"{scores} doesn't compare each probe with every identity, so it gives no ranks.")
    if metrics["auc"] < 0.5:
        remedy = "leave --distances out" if distances else "add --distances"
        _warn(f"Impostor pairs score better than genuine ones. If that is a mistake, {remedy}.")
    return metrics


def of_package(file: Path, with_intervals: bool) -> dict[str, dict[str, Any]]:
    """Each system's metrics by its name, as means over its seeds."""
    from auricle.evidence.sources import open_systems

    found: dict[str, dict[str, Any]] = {}
    for system in open_systems(file):
        found[system.name] = {"seeds": len(system.seeds), **(system.metrics or {"failed": 1})}
        if with_intervals:
            ends = {name: system.interval(name) for name in system.metrics}
            found[system.name]["intervals"] = {n: [e.low, e.high] for n, e in ends.items() if e}
    return found


def read_test_set(
    embeddings: Path,
    labels: Path,
    as_embeddings: bool,
    side_in_subject: bool | None,
    merge_spellings: bool,
) -> TestSet:
    """`side_in_subject` is guessed if it is None, as `auricle check` does."""
    vectors, table = read_array(embeddings), read_spreadsheet(labels, ["subject"])
    if not as_embeddings and (sign := why_scores(vectors)):
        raise AuricleError(
            f"{embeddings} looks like a matrix of scores or distances, since {sign}. Give the "
            "embeddings that it was computed from. If its rows are embeddings, add --as-embeddings."
        )
    if vectors.ndim == 2 and len(vectors) != len(table):
        raise AuricleError(
            f"{embeddings} with {labels}: There are {len(vectors):,} rows but {len(table):,} "
            "labels for their subjects. Give one label a row, in the same order."
        )
    if "side" in table:
        table["side"] = [side_named(written) or written for written in table["side"]]
    labelled = table.filter(["subject", "side"]).drop_duplicates().to_dict("records")
    read, doubts = read_people(labelled, side_in_subject, merge_spellings)
    ears = [read[name] for name in table["subject"]]
    table["subject"] = [ear.person for ear in ears]
    if "side" not in table and (side_in_subject or any(ear.side for ear in ears)):
        table["side"] = [ear.side for ear in ears]
    for doubt in doubts:
        _warn(f"{labels}: {doubt}")
    has_checksums = "path" in table and "sha256" in table
    checksums = (
        dict(zip(table["path"], table["sha256"].str.lower(), strict=True))
        if has_checksums
        else None
    )
    return TestSet(vectors, table, table["subject"], str(labels), thread_count(None), checksums)


@contextmanager
def naming(*files: Path) -> Iterator[None]:
    """Add the files to a message that names none."""
    try:
        yield
    except AuricleError as error:
        if ", line " in str(error) or any(str(file) in str(error) for file in files):
            raise
        raise AuricleError(f"{' with '.join(map(str, files))}: {error}") from None


def search_settings(draws: int | None, images: int | None, fusion: str | None) -> Search:
    """By the column `role`, unless an option asks for random galleries."""
    drawn = {name: n for name, n in (("draws", draws), ("images", images)) if n is not None}
    given = {"fusion": fusion or "best", **drawn, **({} if drawn else {"column": "role"})}
    return parse_settings(Search, given, "The search")


def pair_set(file: Path | None, different: str | None, same: str | None) -> PairSet | None:
    """The pairs that the options ask for, or None for all."""
    if not (written := different or same):
        return PairSet(file=file) if file else None
    column, _, values = written.partition("=")
    given = {"column": column, "take": "same" if same else "different"}
    listed = {"values": [each.strip() for each in values.split(",")]} if values else {}
    return parse_settings(PairSet, given | listed, written)


def over_folds(tested: TestSet, count: int) -> Scored:
    """The mean of all pairs' metrics within each fold of subjects."""
    subjects, folds = tested.images["subject"], []
    for fold in subject_folds(subjects.unique().tolist(), count):
        rows = subjects.isin(fold).to_numpy()
        own = replace(tested, embeddings=tested.embeddings[rows], images=tested.images[rows])
        folds.append(replace(own, identities=subjects[rows]).pairs())
    metrics = mean_metrics([each.metrics for each in folds])
    return Scored(metrics, mean_estimates([each.estimates for each in folds]), {})


def intervals_of(scored: Scored) -> dict[str, Any]:
    """The key `intervals`, with each metric's low and high end."""
    return {"intervals": {name: _ends(each) for name, each in scored.estimates.items()}}


def require_room(scores: Path | None, errors: Path | None, inputs: Sequence[Path | None]) -> None:
    """Refuse files to write that are the user's, before any work."""
    if scores and scores.suffix.lower() not in _WRITERS:
        raise AuricleError(f"End {scores} in .csv for bob's form, or in .tsv for paths and scores.")
    taken = [file.resolve() for file in inputs if file]
    for file, columns in ((scores, BOB_COLUMNS), (errors, ERROR_COLUMNS)):
        if file is None:
            continue
        if file.is_dir() or file.resolve() in taken:
            raise AuricleError(f"{file} is an input or a folder. Name another file to write.")
        taken.append(file.resolve())
        folder = OutputFolder(file.parent)
        if starts_with_header(file, columns):
            folder.take_over([file.name])
        folder.require_free([file.name])


def analysed(tested: TestSet, column: str | None, errors: Path | None) -> dict[str, Any]:
    """The keys `threshold` and `groups` for a `column`. The worst errors go to their file."""
    if not (column or errors):
        return {}
    evaluation = evaluate(tested.embeddings, tested.identities)
    if errors:
        named = replace(tested, images=tested.images.assign(path=_names(tested)))
        with OutputFolder(errors.parent).writing(errors.name) as file:
            write_csv(named.errors(error_threshold(evaluation), "path"), file)
    if not column:
        return {}
    threshold, one_in = shared_threshold(evaluation, FMRS[0])
    groups = {}
    for group, found in tested.fairness(column, threshold, one_in).items():
        rates = {"fmr": found.fmr, "fnmr": found.fnmr}
        groups[group] = {
            "images": found.images,
            "subjects": found.subjects,
            **{name: each and each.value for name, each in rates.items()},
            "intervals": {name: _ends(each) for name, each in rates.items() if each},
        }
    return {"threshold": threshold, "groups": groups}


def write_scores(tested: TestSet, pairs: PairSet | None, file: Path) -> None:
    """Write the pairs' scores in the form that the file's suffix asks for."""
    names = pd.DataFrame({"path": _names(tested), "identity": tested.identities})
    with OutputFolder(file.parent).writing(file.name) as partial:
        _WRITERS[file.suffix.lower()](tested, pairs, names, partial)


def _names(tested: TestSet) -> pd.Series:
    lines = "line " + tested.images.index.to_series().astype(str)
    return tested.images.get("path", lines)


def _ends(estimate: Estimate) -> list[float]:
    found = interval([estimate])
    return [found.low, found.high]


def _warn(text: str) -> None:
    print(f"Warning: {text}", file=sys.stderr)
