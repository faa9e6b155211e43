"""A job: one artifact of the store, and the key that it is kept under."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from auricle.config.base import Settings
from auricle.config.kinds import Operation
from auricle.plan.stages import STAGES, STORED_ROLES, Stage

RESULTS = Path("results")
STORE = RESULTS / "store"
TRAINING_SETS = STORE / "training_sets"  # large ones, which jobs share and can write again
KEPT = STORE / "kept"  # models and tools' answers by content id, outside Snakemake's outputs
FEATURES = Path(".snakemake/auricle/features")  # that a run's probes share, until it ends
BOARDS = RESULTS / "logs/tensorboard"
RUN_FORMAT = 2  # of run.json. 2 has pseudonyms, and names the true config in the store


class Shard(NamedTuple):
    """Which of several equal parts of an image set a job works on."""

    number: int  # from 0
    total: int


@dataclass(frozen=True, eq=False)
class Job:
    """One run of a stage, whose output is one folder of the store.

    `settings` and `parents` decide the result, and so the key. The subclasses in `typed_jobs` add
    what a stage needs but what can't change its result, such as where the data lies.
    """

    stage: str
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    parents: Mapping[str, "Job | Sequence[Job]"] = field(default_factory=dict)  # by role
    _: KW_ONLY
    shard: Shard | None = None
    revision: int = 0  # for a correction that changes only some of a stage's jobs

    @property
    def kind(self) -> Stage:
        """Its row in the table of stages."""
        return STAGES[self.stage]

    @cached_property
    def key(self) -> str:
        # Shards of one job share its key, so their number drops out here.
        parents = {
            role: list(dict.fromkeys(job.key for job in jobs))
            for role, jobs in self.stored_parents.items()
        }
        version = self.kind.version
        revised = [version, self.revision] if self.revision else version
        return digest([self.stage, revised, self.settings, parents])

    @cached_property
    def id(self) -> str:
        readable = re.sub(r"[^A-Za-z0-9_.+-]+", "_", self.name)[:120]
        return f"{readable}-{self.key}"

    @property
    def place(self) -> str:
        """Where it lies within the store."""
        return f"{self.stage}/{self.id}"

    @cached_property
    def path(self) -> Path:
        return STORE / self.stage / self.id

    @property
    def operation(self) -> Operation | None:
        """The settings of the step or tool that it runs or fits, if any."""
        return None

    @property
    def library(self) -> str | None:
        """The environment of the optional library that it needs, such as `yolo`."""
        needed = self.operation and self.operation.library
        return needed.environment if needed and self.stage not in ("join", "carry") else None

    @property
    def stored_parents(self) -> dict[str, list["Job"]]:
        """The parents, under the names that their roles have in keys and in job.json."""
        return {STORED_ROLES.get((self.stage, r), r): self.parents_as(r) for r in self.parents}

    @property
    def unrefined(self) -> "Job":
        """Of an embedding network's job, the one that trained it."""
        return self.parents_as("model")[0] if self.stage == "refine" else self

    @property
    def trainings(self) -> list["Job"]:
        """The same, or for a `chosen` network those that trained each candidate."""
        return [each.unrefined for each in self.parents_as("candidates") or [self]]

    @property
    def checkpoint(self) -> Path:
        """Where a store without content ids has its checkpoint, which is still resumed."""
        return STORE / "checkpoints" / f"{self.id}.pt"

    @cached_property
    def datasets(self) -> frozenset[str]:
        """The ids of the datasets that it can't be done without."""
        own = [self.name] if self.stage == "index" else []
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
        return [found] if isinstance(found, Job) else list(found)

    def input(self, role: str) -> Path:
        (parent,) = self.parents_as(role)
        return parent.path

    def inputs(self, role: str) -> list[Path]:
        return [parent.path for parent in self.parents_as(role)]

    def optional_input(self, role: str) -> Path | None:
        return self.input(role) if role in self.parents else None

    def __repr__(self) -> str:
        return f"Job({self.stage}/{self.id})"


Parents = dict[str, Job | Sequence[Job]]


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
    """A short checksum of settings or other JSON data."""
    return hashlib.sha256(json.dumps(plain(value)).encode()).hexdigest()[:12]


def _plain_object(value: Settings | Path) -> Any:
    return value.changed() if isinstance(value, Settings) else value.as_posix()
