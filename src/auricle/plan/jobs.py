"""A job: one artifact of the store, and the key that it is kept under."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from auricle.config.base import Settings

RESULTS = Path("results")
STORE = RESULTS / "store"
TRAINING_SETS = STORE / "training_sets"  # large ones, which jobs share and can write again
RUN_FORMAT = 1  # of run.json

# Raise a stage's version when its output changes, or a default that it reads does.
STAGE_VERSIONS = {
    "watch": 1,
    "weights": 1,
    "synthesize": 1,
    "index": 1,
    "decode": 1,
    "clean": 1,
    "sample": 1,
    "fit": 1,
    "annotate": 1,
    "transform": 1,
    "join": 1,
    "split": 1,
    "identify": 1,
    "rank": 1,
    "gradcam": 1,
    "timing": 1,
    "members": 1,
    "audit": 1,
    "learn": 1,
    "refine": 1,
    "embed": 1,
    "fuse": 1,
    "verify": 1,
    "fit_detector": 1,
    "detect": 1,
    "segment": 1,
    "fit_masker": 1,
    "mask": 1,
    "carry": 1,
    "fit_inpainter": 1,
    "inpaint": 1,
    "bare": 1,
    "grade": 1,
    "hand_over": 1,
    "own_step": 1,
    "take_back": 1,
    "adopt_pictures": 1,
    "adopt_annotations": 1,
    "adopt_embeddings": 1,
    "classify": 1,
}


@dataclass(frozen=True, eq=False)
class Job:
    """`settings` and `parents` decide the result, and so the key. `context` holds what the job
    needs but what can't change its result, such as where the data lies or which shard it is."""

    stage: str
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    parents: Mapping[str, "Job | list[Job]"] = field(default_factory=dict)
    context: Mapping[str, Any] = field(default_factory=dict)
    revision: int = 0  # for a correction that changes only some of a stage's jobs

    @cached_property
    def key(self) -> str:
        # Shards of one job share its key, so their number drops out here.
        parents = {
            role: list(dict.fromkeys(job.key for job in self.parents_as(role)))
            for role in self.parents
        }
        version = STAGE_VERSIONS[self.stage]
        revised = [version, self.revision] if self.revision else version
        return digest([self.stage, revised, self.settings, parents])

    @cached_property
    def id(self) -> str:
        readable = re.sub(r"[^A-Za-z0-9_.+-]+", "_", self.name)[:120]
        return f"{readable}-{self.key}"

    @property
    def path(self) -> Path:
        return STORE / self.stage / self.id

    @property
    def library(self) -> str | None:
        """`yolo` or `lama`, if it needs one of these, which are optional and kept apart."""
        tool, step = self.context.get("tool"), self.context.get("step")
        if self.stage in ("fit_detector", "detect") and tool and tool.kind == "yolo":
            return "yolo"
        return "lama" if self.stage == "inpaint" and step and step.step == "lama" else None

    @property
    def unrefined(self) -> "Job":
        """Of an embedding network's job, the one that trained it."""
        return self.parents_as("model")[0] if self.stage == "refine" else self

    @property
    def checkpoint(self) -> Path:
        """Not among its outputs, which Snakemake deletes before it tries again."""
        return STORE / "checkpoints" / f"{self.id}.pt"

    @cached_property
    def datasets(self) -> frozenset[str]:
        """The ids of the datasets that it can't be done without."""
        own = [self.context["dataset"]] if self.stage == "index" else []
        return frozenset(own).union(*(parent.datasets for parent in self.all_parents))

    @cached_property
    def fits(self) -> frozenset["Job"]:
        """The jobs, among it and all that it rests on, that fit a model, tool or threshold."""
        is_fit = self.stage in ("learn", "verify") or "samples" in self.parents
        return frozenset([self] * is_fit).union(*(parent.fits for parent in self.all_parents))

    @property
    def all_parents(self) -> list["Job"]:
        return [parent for role in self.parents for parent in self.parents_as(role)]

    def parents_as(self, role: str) -> list["Job"]:
        found = self.parents.get(role, [])
        return found if isinstance(found, list) else [found]

    def input(self, role: str) -> Path:
        (parent,) = self.parents_as(role)
        return parent.path

    def inputs(self, role: str) -> list[Path]:
        return [parent.path for parent in self.parents_as(role)]

    def optional_input(self, role: str) -> Path | None:
        return self.input(role) if role in self.parents else None

    def __repr__(self) -> str:
        return f"Job({self.stage}/{self.id})"


Parents = dict[str, Job | list[Job]]


@dataclass(frozen=True)
class Watched:
    """Files whose contents a `watch` job notes. A folder stands for its files with the suffix."""

    required: Sequence[Path] = ()
    optional: Sequence[Path] = ()
    suffix: str = ""
    module: str | None = None  # with what it imports, as far as that lies in the working folder


def lineage(jobs: Iterable[Job]) -> list[Job]:
    """The jobs and all that they rest on, each once, parents first."""
    found: dict[tuple[str, str], Job] = {}

    def visit(job: Job) -> None:
        if (job.stage, job.id) not in found:
            for parent in job.all_parents:
                visit(parent)
            found[job.stage, job.id] = job

    for job in jobs:
        visit(job)
    return list(found.values())


def plain(value: Any) -> Any:
    """Settings as JSON data."""
    return json.loads(json.dumps(value, default=_plain_object, sort_keys=True))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(plain(value)).encode()).hexdigest()[:12]


def _plain_object(value: Settings | Path) -> Any:
    return value.changed() if isinstance(value, Settings) else value.as_posix()
