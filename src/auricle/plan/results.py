"""What an experiment asks for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from auricle.config.experiments import Member
from auricle.config.idle_settings import shown_settings
from auricle.config.only import Only
from auricle.config.schema import Config
from auricle.config.sweeps import as_text, settings_text
from auricle.plan.jobs import Job

# With `metric` and any swept settings, the unique key of metrics.csv.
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


@dataclass(frozen=True, kw_only=True)
class Result:
    """One result: a model or ensemble on one test set, under one condition and seed."""

    experiment: str
    study: str
    dataset: str
    condition: str
    job: Job
    train_dataset: str = ""
    train_condition: str = ""
    model: str = ""
    recipe: str = ""
    protocol: str = ""
    seed: int = 0
    members: tuple[Member, ...] = ()
    networks: tuple[SystemNetwork, ...] = ()  # none if it can't embed a new image
    mixes_conditions: bool = False  # an ensemble's, whose condition then reads `raw+aligned`
    member_conditions: tuple[str, ...] = ()  # in verification, what each member is tested in
    checks: tuple[Job, ...] = ()  # look for leaks, beside its job, whose key they leave alone
    settings: Mapping[str, str] = field(default_factory=dict)  # the swept ones, as tables show them
    choice: Job | None = None  # picks one of `candidates`. Until it has run, the first stands in
    candidates: tuple[Member, ...] = ()
    analysis: Job | None = None  # runs the further protocols
    folds: int = 0  # that it is the mean of
    is_fold: bool = False
    # These two are known only after the run, and the report fills them in.
    rescoring: Job | None = None  # scores it without near-duplicates
    diverged: bool = False  # one of the trainings behind it has

    @property
    def key(self) -> dict[str, Any]:
        """The columns that tell it from every other result."""
        return {column: getattr(self, column) for column in CELL_COLUMNS} | dict(self.settings)

    @property
    def recipe_title(self) -> str:
        """The recipe with its swept settings, where a chart or table has no columns for those."""
        return ", ".join(filter(None, [self.recipe, settings_text(self.settings)]))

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

    result: Result  # its condition is `clean`, `occluded` or a restoring one
    masks: str  # `true` or `predicted` where something was restored
    images: Job
    error: Job | None  # inside the true mask


@dataclass(frozen=True)
class ExperimentJobs:
    """What a study plans for one experiment."""

    results: list[Result] = field(default_factory=list)
    occlusion_results: list[OcclusionResult] = field(default_factory=list)
    extras: list[Job] = field(default_factory=list)  # what the report shows besides metrics
    validations: list[Result] = field(default_factory=list)  # on validation images


def settings_of(config: Config, experiment: str, *members: Member) -> dict[str, str]:
    """The swept settings of a model that stands alone. An ensemble's name says what it holds."""
    if len(members) != 1:
        return {}
    study = config.experiments[experiment]
    kind = "identification" if study.study == "identification" else "verification"
    shown = shown_settings(config, members[0], kind, bool(getattr(study, "choose", None)))
    return {name: as_text(value) for name, value in shown.items()}


def joined(names: Iterable[str]) -> str:
    """An ensemble's label, from its members'."""
    return "+".join(dict.fromkeys(names))
