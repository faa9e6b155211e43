"""Scoring results again, without the test images that are near-duplicates.

A `rescore` job notes what each result leaves out in `<key>.json`. If that is anything, the folder
`<key>` holds the files of the result's own job once more, for the remaining images.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from auricle.plan.jobs import Job
from auricle.plan.near_duplicates import fitted_before
from auricle.studies import scoring
from auricle.studies.identities import has_both_kinds_of_pair, identities, read_members, read_split
from auricle.studies.near_duplicates import GROUPS, LeftOut, to_leave_out
from auricle.studies.scores import read_metrics, write_scores

_THREADS = 1

Manifests = Callable[..., pd.DataFrame]


def clean_scores(rescored: Path, job: Job) -> Path:
    """The folder with a scoring job's files without near-duplicates, given its `rescore` job's."""
    folder = rescored / job.key
    return folder if folder.is_dir() else job.path


def left_out_of(rescored: Path, job: Job) -> LeftOut:
    """What a `rank` or `verify` job's clean figures leave out."""
    return LeftOut.load(rescored / f"{job.key}.json")


def rescore(scored: Sequence[Job], search: Path, out: Path) -> None:
    """Write a `rescore` job's files. `search` is the folder of its `near_duplicates` job."""
    groups, manifests = pd.read_parquet(search / GROUPS), cache(read_members)
    jobs = {job.key: job for job in scored}.values()
    for job in (job for job in jobs if job.stage in ("rank", "verify")):
        if job.stage == "rank":
            left_out, is_measurable = _of_split(job, groups)
        else:
            left_out, is_measurable = _of_pairs(job, groups, manifests)
        left_out.save(out / f"{job.key}.json")
        if not left_out.ids:
            continue
        (folder := out / job.key).mkdir()
        analyses = [each for each in jobs if _is_analysis_of(each, job)]
        if not is_measurable:
            for each in [job, *analyses]:
                (out / each.key).mkdir(exist_ok=True)
                write_scores(out / each.key, dict.fromkeys(read_metrics(each.path)), {})
        elif job.stage == "rank":
            scoring.rank(job, job.inputs("members"), job.input("images"), folder, left_out.ids)
        else:
            calibration = job.optional_input("calibration")
            tested = scoring.tested_by(job, _THREADS).without(left_out.ids)
            scoring.verify(job, tested, calibration, folder)
            for analysis in (each for each in analyses if not (out / each.key).exists()):
                (out / analysis.key).mkdir()
                tested = scoring.tested_by(analysis, _THREADS).without(left_out.ids)
                scoring.analyse(analysis, tested, calibration or folder, out / analysis.key)
    for job in (job for job in jobs if job.stage == "pool"):
        folds = [clean_scores(out, fold) for fold in job.parents_as("folds")]
        if folds != job.inputs("folds"):
            (out / job.key).mkdir()
            scoring.pool(folds, out / job.key)


def _of_split(job: Job, groups: pd.DataFrame) -> tuple[LeftOut, bool]:
    images = read_split(*fitted_before(job))
    trains = images["role"] == "train"
    left_out = to_leave_out(groups, images[~trains], set(images["digest"][trains]), repeats=False)
    return left_out, len(left_out.ids) < left_out.tested


def _of_pairs(job: Job, groups: pd.DataFrame, manifests: Manifests) -> tuple[LeftOut, bool]:
    members = manifests(job.input("members"), job.optional_input("sides"))
    seen = {digest for part in fitted_before(job) for digest in manifests(part.path)["digest"]}
    left_out = to_leave_out(groups, members, seen, repeats=True)
    labels = identities(members, job.settings["protocol"])[~members["id"].isin(left_out.ids)]
    return left_out, has_both_kinds_of_pair(labels)


def _is_analysis_of(analysis: Job, scored: Job) -> bool:
    return (
        (analysis.stage, scored.stage) == ("analyse", "verify")
        and analysis.settings["protocol"] == scored.settings["protocol"]
        and analysis.input("embeddings") == scored.input("embeddings")
        and analysis.input("calibration") == (scored.optional_input("calibration") or scored.path)
    )
