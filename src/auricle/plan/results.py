"""What an experiment asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from auricle.config.experiments import Member
from auricle.config.only import Only
from auricle.plan.jobs import Job

# With `metric`, the unique key of metrics.csv.
CELL_COLUMNS = (
    "experiment",
    "study",
    "train_dataset",
    "train_condition",
    "dataset",
    "condition",
    "model",
    "recipe",
    "protocol",
    "seed",
)


class SystemNetwork(NamedTuple):
    """A fitted network, the condition that it is tested in, and its weight in an ensemble."""

    job: Job
    condition: str
    weight: float = 1.0


@dataclass(frozen=True)
class Result:
    """One result: a model or ensemble on one test set, under one condition and seed."""

    experiment: str
    study: str
    train_dataset: str
    train_condition: str
    dataset: str
    condition: str
    model: str
    recipe: str
    protocol: str
    seed: int
    members: tuple[Member, ...]
    job: Job
    networks: tuple[SystemNetwork, ...] = ()  # none if it can't embed a new image
    mixes_conditions: bool = False  # an ensemble's, whose condition then reads `raw+aligned`
    member_conditions: tuple[str, ...] = ()  # in verification, what each member is tested in
    checks: tuple[Job, ...] = ()  # look for leaks, beside its job, whose key they leave alone

    def is_among(self, only: Only) -> bool:
        """Whether `only` selects it, by its members or by its own name."""
        return any(
            only.takes(
                model=models,
                recipe=[member.recipe for member in self.members],
                condition=self.member_conditions or [self.condition],
                dataset=[self.dataset],
                seed=[self.seed],
            )
            for models in ([member.model for member in self.members], [self.model])
        )


@dataclass(frozen=True)
class OcclusionResult:
    """One result of the occlusion benchmark."""

    cell: Result  # its condition is `clean`, `occluded` or a restoring one
    masks: str  # `true` or `predicted` where something was restored
    images: Job
    error: Job | None  # inside the true mask


@dataclass(frozen=True)
class ExperimentJobs:
    """What a study plans for one experiment."""

    cells: list[Result] = field(default_factory=list)
    trials: list[OcclusionResult] = field(default_factory=list)
    extras: list[Job] = field(default_factory=list)  # what the report shows besides metrics


def joined(names: Iterable[str]) -> str:
    """An ensemble's label, from its members'."""
    return "+".join(dict.fromkeys(names))
