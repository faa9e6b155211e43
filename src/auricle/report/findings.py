"""All that a run has found, as the tidy frames from which its tables and figures are made."""

from dataclasses import dataclass, fields

import pandas as pd

from auricle.config import Config
from auricle.plan import Plan
from auricle.report.seed_groups import SeedGroup, with_figures


@dataclass(frozen=True, kw_only=True)
class Findings:
    """`collect` reads it from the store. Each frame is also the CSV file of its name."""

    plan: Plan  # with the outcomes of its choices and trainings
    tested: list[SeedGroup]
    validations: list[SeedGroup]
    metrics: pd.DataFrame
    breakdowns: pd.DataFrame
    comparisons: pd.DataFrame
    costs: pd.DataFrame
    curves: pd.DataFrame
    errors: pd.DataFrame
    fairness: pd.DataFrame
    occlusion: pd.DataFrame

    @property
    def config(self) -> Config:
        return self.plan.config

    @property
    def frames(self) -> dict[str, pd.DataFrame]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.type is pd.DataFrame}

    def groups(self, study: str | None = None) -> list[SeedGroup]:
        """The results of all studies or of one, without a cross-validation's single folds."""
        return [g for g in self.tested if study in (None, g.first.study) and not g.first.is_fold]

    def errors_of(self, group: SeedGroup) -> pd.DataFrame:
        """The worst errors of a result's first seed."""
        return group.rows_in(self.errors[self.errors["seed"] == group.first.seed])

    def analysed(self, protocol: str) -> list[SeedGroup]:
        return analysed(self.tested, protocol)


def analysed(groups: list[SeedGroup], protocol: str) -> list[SeedGroup]:
    """The results whose experiment asks for this protocol. A cross-validation has it by fold."""
    asking = (g for g in groups if g.first.analysis and protocol in g.first.analysis.settings)
    return with_figures(asking)
