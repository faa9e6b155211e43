"""Results that differ only in their seed. Each such group is one row of a table, or one curve."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.config import Config
from auricle.config.applicability import Use
from auricle.config.datasets import split_reference
from auricle.config.metrics import STUDY_METRICS, Metric, metric_named
from auricle.config.recipes import Recipe
from auricle.config.sweeps import settings_text
from auricle.metrics.estimate import Estimate
from auricle.metrics.intervals import Interval, interval
from auricle.plan import Plan
from auricle.plan.results import CELL_COLUMNS, Result
from auricle.report.names import set_title, trained_note, training_sets
from auricle.report.outcomes import scores_of
from auricle.report.table import FAILED, NOT_MEASURABLE

GROUP_COLUMNS = tuple(column for column in CELL_COLUMNS if column != "seed")


@dataclass(frozen=True, eq=False)
class SeedGroup:
    """The results that differ only in their seed, with their means and intervals."""

    config: Config
    results: list[Result]
    scores: pd.DataFrame  # their rows of `scores_frame`
    swept: Sequence[str] = ()  # the settings that are columns of its run's tables
    with_near_duplicates: bool = False

    @property
    def first(self) -> Result:
        return self.results[0]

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
    def metric_names(self) -> list[str]:
        return list(self._values)

    @property
    def headline(self) -> str:
        """The metric that it is judged by first."""
        return STUDY_METRICS.get(self.first.study, self.metric_names)[0]

    @property
    def trained_note(self) -> str:
        return trained_note(self.key)

    @property
    def trained_on(self) -> list[str]:
        """The datasets or parts that its networks were trained on."""
        return training_sets(self.config, self.first.experiment, self.first.train_dataset)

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
        return any(scores_of(result) != result.job.path for result in self.results)

    @cached_property
    def as_published(self) -> "SeedGroup":
        """With all test images, as papers score them. It is only for standing beside theirs."""
        return replace(self, with_near_duplicates=True)

    @property
    def failure(self) -> str | None:
        """What stands in place of its figures. A mean of the other seeds would flatter it."""
        failed = sum(result.diverged for result in self.results)
        if 0 < failed < len(self.results):
            return f"{FAILED} in {failed} of {len(self.results)} seeds"
        return FAILED if failed else None

    @property
    def has_figures(self) -> bool:
        """False if it has failed, or if too few images are left without near-duplicates."""
        return self.mean(self.headline) is not None

    def mean(self, metric: str) -> float | None:
        values = self._values.get(metric)
        return None if values is None else float(values.mean())

    def text(self, metric: str, form: Metric | None = None) -> str:
        """The mean, with the sample standard deviation over seeds if there are several."""
        if (values := self._values.get(metric)) is None:
            return self.failure or NOT_MEASURABLE
        form = form or metric_named(metric)
        if len(values) == 1:
            return form.text(values[0])
        return f"{form.text(values.mean())} ± {values.std(ddof=1) * form.scale:.{form.digits}f}"

    def estimates(self, metric: str) -> list[Estimate]:
        """One for each seed, or none if the subjects are too few."""
        found = self.scores["estimate"][self.scores["metric"] == metric].dropna().tolist()
        return found if len(found) == len(self.results) else []

    def interval(self, metric: str) -> Interval | None:
        return interval(estimates) if (estimates := self.estimates(metric)) else None

    def interval_text(self, metric: str, form: Metric | None = None) -> str:
        if (found := self.interval(metric)) is None:
            return self.failure or NOT_MEASURABLE
        form = form or metric_named(metric)
        return form.range_text(found.low, found.high)

    def columns(self, *metrics: str, prefix: str = "") -> dict[str, str]:
        """A table's cells for these metrics, by their headings. A protocol's have a `prefix`."""
        forms = {prefix + metric: metric_named(metric) for metric in metrics}
        return {form.heading: self.text(name, form) for name, form in forms.items()}

    def columns_with_interval(self, first: str, *others: str, prefix: str = "") -> dict[str, str]:
        """The same, with the first metric's interval after it."""
        ends = {"Interval": self.interval_text(prefix + first, metric_named(first))}
        return self.columns(first, prefix=prefix) | ends | self.columns(*others, prefix=prefix)

    def rows_in(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Its rows of one of the long tables."""
        return frame[(frame[list(self.key)].fillna("") == pd.Series(self.key)).all(axis=1)]

    @cached_property
    def _values(self) -> dict[str, NDArray[np.float64] | None]:
        """Each metric's value under each seed, or None unless all seeds have one."""
        column = "with_near_duplicates" if self.with_near_duplicates else "value"
        by_metric = self.scores.groupby("metric", sort=False)[column]
        return {
            str(name): values.to_numpy() if values.count() == len(self.results) else None
            for name, values in by_metric
        }


def seed_groups_of(plan: Plan, results: Sequence[Result], scores: pd.DataFrame) -> list[SeedGroup]:
    """Group some of a plan's results over their seeds. `scores` is their `scores_frame`."""
    numbers: dict[tuple[str, ...], list[int]] = {}
    for number, result in enumerate(results):
        numbers.setdefault(tuple((result.key | {"seed": ""}).values()), []).append(number)
    return [
        SeedGroup(
            plan.config, [results[n] for n in own], scores[scores["result"].isin(own)], plan.swept
        )
        for own in numbers.values()
    ]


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
