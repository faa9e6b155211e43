"""Content ids: what really decides a costly job's result, whatever it is called or where it lies.

A model's id is made of its settings, the pixels and labels that it learns from in their order, its
starting weights and the user's code. The other images of a dataset are no part of it.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from auricle.data.image_set import ImageSet
from auricle.errors import AuricleError
from auricle.files import read_json
from auricle.plan.jobs import Job, plain
from auricle.plan.typed_jobs import FitJob
from auricle.store.records import MODEL_CHECKSUM, NOTES, Record
from auricle.studies.identities import identities, read_members


def content_id(job: Job) -> str:
    """The id of a job whose parents are in the store."""
    read = _READ.get(job.stage, _tool_data if isinstance(job, FitJob) else _all_parents)(job)
    start = [_contents(folder) for role in ("weights", "code") for folder in job.inputs(role)]
    for role in ("start", "teacher"):
        start += [[role, read_json(folder / MODEL_CHECKSUM)] for folder in job.inputs(role)]
    version = [job.kind.version, job.revision, job.kind.correction]
    text = json.dumps([job.stage, version, plain(job.settings), start, read])
    return f"{job.stage}-{hashlib.sha256(text.encode()).hexdigest()[:24]}"


def _embedder_data(job: Job) -> Any:
    sets = ["", "validation_"] if "validation_members" in job.parents else [""]
    return [each for prefix in sets for each in _labelled(job, prefix)]


def _labelled(job: Job, prefix: str) -> list[Any]:
    recipe = job.settings["recipe"]
    members = read_members(job.input(f"{prefix}members"), job.optional_input(f"{prefix}sides"))
    labels = [] if recipe.strategy == "frozen" else _numbered(identities(members, recipe.classes))
    return [_pixels(job.input(f"{prefix}images"), members["id"].tolist()), labels]


def _classifier_data(job: Job) -> Any:
    split = pd.read_parquet(job.input("split") / "split.parquet").query("role == 'train'")
    # The subjects' own ids, since the model names its classes.
    return [_pixels(job.input("images"), split["id"].tolist()), split["subject"].tolist()]


def _refinement_data(job: Job) -> Any:
    sample = ImageSet(job.input("samples"))
    labels = _numbered(sample.manifest["subject"])
    return [_record(job.input("model")).digest, sample.places["digest"].tolist(), labels]


def _tool_data(job: Job) -> Any:
    assert isinstance(job, FitJob)
    sets = [[_images(each, job.tool.reads_columns)] for each in job.inputs("samples")]
    for role in ("labels", "ears", "unoccluded"):
        for about, folder in zip(sets, job.inputs(role), strict=False):
            about.append(_images(folder, [] if role == "unoccluded" else None))
    # The sets of `fit_on` come in the order of their names, and a new name must fit nothing.
    turns = [[number // len(job.tool.fit_on), about] for number, about in enumerate(sets)]
    return [sorted(turns), [_record(each).digest for each in job.inputs("identity_network")]]


def _all_parents(job: Job) -> Any:
    return [
        job.shard,
        {role: [_record(p).digest for p in job.inputs(role)] for role in job.parents},
    ]


def _images(folder: Path, columns: Sequence[str] | None) -> str:
    """An image set's pixels with these columns of its manifest, or else with all but the ids."""
    images = ImageSet(folder)
    table = images.manifest.drop(columns="id").sort_index(axis=1)
    table = table if columns is None else table.reindex(columns=list(columns))
    table = table.assign(pixels=images.places["digest"])
    return hashlib.sha256(table.to_json(orient="values", double_precision=15).encode()).hexdigest()


def _pixels(folder: Path, ids: list[str]) -> list[str]:
    images = ImageSet(folder)
    return images.places["digest"].set_axis(images.ids).loc[ids].tolist()


def _numbered(labels: pd.Series) -> list[int]:
    return labels.factorize(sort=True)[0].tolist()


def _contents(folder: Path) -> Any:
    """A single file of weights is the same under any name."""
    record = _record(folder)
    weights = [each for name, each in record.files.items() if name not in (NOTES, "origin.json")]
    return weights if "origin.json" in record.files and len(weights) == 1 else record.digest


def _record(folder: Path) -> Record:
    if (record := Record.find(folder)) is None:
        raise AuricleError(f"{folder} is missing or damaged. Run the workflow again, to remake it.")
    return record


_READ: dict[str, Callable[[Job], Any]] = {
    "learn": _embedder_data,
    "identify": _classifier_data,
    "refine": _refinement_data,
}
