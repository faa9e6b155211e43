"""Results that differ only in their seed. Each such group is one row of a table, or one curve."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from auricle.config import Config
from auricle.config.applicability import Use
from auricle.config.datasets import split_reference
from auricle.config.recipes import Recipe
from auricle.config.sweeps import settings_text
from auricle.metrics.estimate import Estimate
from auricle.metrics.intervals import Interval, interval
from auricle.plan import Plan
from auricle.plan.results import CELL_COLUMNS, Result
from auricle.report.names import set_title, trained_note
from auricle.report.outcomes import scores_of
from auricle.report.tables.table import FAILED, NOT_MEASURABLE
from auricle.studies.scores import read_estimates, read_metrics

T = TypeVar("T")
GROUP_COLUMNS = tuple(column for column in CELL_COLUMNS if column != "seed")


class Headline(NamedTuple):
    """The figure that a study's results are judged by first, and how it is printed."""

    metric: str
    title: str
    scale: float = 1
    digits: int = 4


_HEADLINES = {
    "identification": Headline("rank1", "Rank-1 (%)", 100, 2),
    "verification": Headline("auc", "AUC"),
}


@dataclass(frozen=True)
class SeedGroup:
    """The results that differ only in their seed, with their means and intervals."""

    config: Config
    cells: list[Result]
    swept: Sequence[str] = ()  # the settings that are columns of its run's tables
    with_near_duplicates: bool = False

    @property
    def first(self) -> Result:
        return self.cells[0]

    @property
    def key(self) -> dict[str, str]:
        swept = dict.fromkeys(self.swept, "")
        return (
            {c: getattr(self.first, c) for c in GROUP_COLUMNS} | swept | dict(self.first.settings)
        )

    @property
    def title(self) -> str:
        return set_title(self.config, self.first.dataset, self.first.condition)

    @property
    def model_title(self) -> str:
        return self.config.title(self.first.model)

    @property
    def recipe_title(self) -> str:
        """The recipe with its swept settings."""
        parts = [self.config.title(self.first.recipe), settings_text(self.first.settings)]
        return ", ".join(filter(None, parts))

    @property
    def label(self) -> str:
        """The model with its recipe."""
        return f"{self.model_title} ({self.recipe_title}{self.trained_note})"

    def label_among(self, others: Sequence["SeedGroup"]) -> str:
        """Only as much as tells it from the others."""
        own, *rest = (
            (s.model_title, s.recipe_title, s.config.title(s.first.condition), s.trained_note[2:])
            for s in [self, *others]
        )
        parts = [part for n, part in enumerate(own) if any(each[n] != part for each in rest)]
        return ", ".join(filter(None, parts)) or self.model_title

    @property
    def headline(self) -> Headline:
        first = next(iter(self.metrics[0]))
        return _HEADLINES.get(self.first.study, Headline(first, first))

    @property
    def headline_text(self) -> str:
        metric, _, scale, digits = self.headline
        return self.text(metric, scale, digits)

    @property
    def trained_note(self) -> str:
        return trained_note(self.key)

    @property
    def trained_on(self) -> list[str]:
        """The datasets or parts that its networks were trained on."""
        references = getattr(self.config.experiments[self.first.experiment], "train", [])
        return references if len(references) > 1 else [self.first.train_dataset]

    @property
    def uses(self) -> list[Use]:
        """Each network's recipe, as it applied to the training data."""
        dataset, study = split_reference(self.trained_on[0])[0], self.first.study
        return [Use(self.config.recipe_of(m, dataset), m.model, study) for m in self.first.members]

    @property
    def recipes(self) -> list[Recipe]:
        return [use.recipe for use in self.uses]

    @property
    def has_near_duplicates(self) -> bool:
        """Whether its figures leave any test image out."""
        return any(scores_of(cell) != cell.job.path for cell in self.cells)

    @cached_property
    def as_published(self) -> "SeedGroup":
        """With all test images, as papers score them. It is only for standing beside theirs."""
        return replace(self, with_near_duplicates=True)

    @property
    def failure(self) -> str | None:
        """What stands in place of its figures. A mean of the other seeds would flatter it."""
        failed = sum(cell.diverged for cell in self.cells)
        if 0 < failed < len(self.cells):
            return f"{FAILED} in {failed} of {len(self.cells)} seeds"
        return FAILED if failed else None

    @property
    def has_figures(self) -> bool:
        """False if it has failed, or if too few images are left without near-duplicates."""
        return self.mean(self.headline.metric) is not None

    @cached_property
    def metrics(self) -> list[dict[str, float | None]]:
        found = [(cell, self._read(read_metrics, cell)) for cell in self.cells]
        return [dict.fromkeys(each) if cell.diverged else each for cell, each in found]

    def mean(self, metric: str) -> float | None:
        values = self._values(metric)
        return float(np.mean(values)) if values else None

    def text(self, metric: str, scale: float = 1, digits: int = 4, complement: bool = False) -> str:
        """The mean, with the sample standard deviation over seeds if there are several."""
        if not (values := self._values(metric)):
            return self.failure or NOT_MEASURABLE
        values = [1 - value for value in values] if complement else values
        spread = f" ± {np.std(values, ddof=1) * scale:.{digits}f}" if len(values) > 1 else ""
        return f"{np.mean(values) * scale:.{digits}f}{spread}"

    def estimates(self, metric: str) -> list[Estimate]:
        """One for each seed, or none if the subjects are too few."""
        found = self._estimates
        return [each[metric] for each in found] if all(metric in each for each in found) else []

    def interval(self, metric: str) -> Interval | None:
        return interval(estimates) if (estimates := self.estimates(metric)) else None

    def interval_text(self, metric: str, scale: float = 1, digits: int = 4) -> str:
        if (found := self.interval(metric)) is None:
            return self.failure or NOT_MEASURABLE
        return f"{found.low * scale:.{digits}f} to {found.high * scale:.{digits}f}"

    @cached_property
    def _estimates(self) -> list[dict[str, Estimate]]:
        return [{} if cell.diverged else self._read(read_estimates, cell) for cell in self.cells]

    def _values(self, metric: str) -> list[float]:
        values = [value for each in self.metrics if (value := each.get(metric)) is not None]
        return values if len(values) == len(self.cells) else []

    def _read(self, read: Callable[[Path], dict[str, T]], cell: Result) -> dict[str, T]:
        found: dict[str, T] = {}
        for job in filter(None, [cell.job, cell.analysis]):
            found |= read(job.path if self.with_near_duplicates else scores_of(cell, job))
        return found


def seed_groups_of(
    plan: Plan, study: str | None = None, with_folds: bool = False
) -> list[SeedGroup]:
    """A plan's results, or those of one kind of study, grouped over their seeds."""
    groups: dict[tuple[str, ...], list[Result]] = {}
    for cell in plan.cells:
        if study in (None, cell.study) and (with_folds or not cell.is_fold):
            groups.setdefault(tuple((cell.key | {"seed": ""}).values()), []).append(cell)
    return [SeedGroup(plan.config, cells, plan.swept) for cells in groups.values()]


def with_figures(seed_groups: Iterable[SeedGroup]) -> list[SeedGroup]:
    """Those that a chart or a comparison can show."""
    return [each for each in seed_groups if each.has_figures]


def grouped(seed_groups: Iterable[SeedGroup], *columns: str) -> list[list[SeedGroup]]:
    """Gather the seed groups that agree in these columns. Each point of a sweep is a recipe."""
    groups: dict[tuple[str, ...], list[SeedGroup]] = {}
    for each in seed_groups:
        key = each.key | {"recipe": each.first.recipe_title}
        groups.setdefault(tuple(key[column] for column in columns), []).append(each)
    return list(groups.values())
