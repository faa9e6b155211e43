"""A run's systems: each model on each test set, with its figures under each seed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import mean
from typing import Any

from auricle.config.naming import meant_by
from auricle.evidence.scored import Scored
from auricle.evidence.settings import settings_behind
from auricle.metrics.estimate import Estimate
from auricle.metrics.intervals import Interval, interval
from auricle.plan.results import CELL_COLUMNS
from auricle.studies.cross_validation import mean_estimates, mean_metrics

_NAMED = ("experiment", "dataset", "model", "recipe", "condition", "protocol")


@dataclass(frozen=True)
class System:
    """What gets a row in a table. Its figures are read or computed on first use."""

    labels: dict[str, str]  # its columns of metrics.csv, but the seed
    settings: dict[str, str]
    read: Callable[[], dict[int, Scored]]
    titles: dict[str, str] = field(default_factory=dict)  # its config's

    @property
    def name(self) -> str:
        """Such as `pairs/ami:test/hog/frozen/raw/subject`."""
        labels = self.labels
        parts = [labels.get(column) for column in _NAMED]
        parts += [f"{key}={value}" for key, value in labels.items() if key not in CELL_COLUMNS]
        if labels.get("train_condition") not in (None, "", labels.get("condition")):
            parts.append(f"trained-{labels['train_condition']}")
        return "/".join(filter(None, parts))

    @cached_property
    def seeds(self) -> dict[int, Scored]:
        return self.read()

    @property
    def metrics(self) -> dict[str, float | None]:
        """Means over the seeds. There are none if a training has diverged."""
        found = [scored.metrics for scored in self.seeds.values()]
        shared = [name for name in found[0] if all(name in seed for seed in found)]
        values = {
            name: [value for seed in found if (value := seed[name]) is not None] for name in shared
        }
        return {name: mean(own) if len(own) == len(found) else None for name, own in values.items()}

    def estimates(self, metric: str, seeds: Iterable[int] | None = None) -> list[Estimate]:
        """One for each seed, or none if one of them has none."""
        found = [self.seeds[seed].estimates.get(metric) for seed in seeds or self.seeds]
        return [estimate for estimate in found if estimate] if all(found) else []

    def interval(self, metric: str) -> Interval | None:
        return interval(estimates) if (estimates := self.estimates(metric)) else None


def systems_of(run: Mapping[str, Any], score: Callable[[str], Scored]) -> list[System]:
    """The systems in the contents of a run.json. `score` takes a scoring job's place."""
    jobs, places = run["provenance"]["jobs"], defaultdict[Any, dict[int, str]](dict)
    titles = {str(name): str(title) for name, title in run["config"].get("titles", {}).items()}
    for result in run["provenance"]["cells"]:
        if result["job"].partition("/")[0] in ("rank", "verify", "pool"):
            labels = {key: value for key, value in result.items() if key not in ("seed", "job")}
            places[tuple(labels.items())][result["seed"]] = result["job"]

    def system(labels: dict[str, str], by_seed: dict[int, str]) -> System:
        settings = settings_behind(jobs, next(iter(by_seed.values())))
        return System(
            labels,
            settings,
            lambda: {s: _pooled(p, jobs, score) for s, p in by_seed.items()},
            titles,
        )

    return [system(dict(labels), by_seed) for labels, by_seed in places.items()]


def tests_of(place: str, jobs: Mapping[str, Any]) -> list[str]:
    """The places of the jobs that scored a result: its own, or those of its folds."""
    if not place.startswith("pool/"):
        return [place]
    return [f"verify/{name}" for name in jobs[place]["parents"]["folds"]]


def _pooled(place: str, jobs: Mapping[str, Any], score: Callable[[str], Scored]) -> Scored:
    folds = list(map(score, tests_of(place, jobs)))
    if len(folds) == 1:
        return folds[0]
    prints = [fold.fingerprint for fold in folds]
    return Scored(
        mean_metrics([fold.metrics for fold in folds]),
        mean_estimates([fold.estimates for fold in folds]),
        " ".join(sorted(filter(None, prints))) if all(prints) else None,
    )


def named(systems: list[System], wanted: str, source: object) -> System:
    """The one system that a user means by a name, or by parts of it."""
    by_name = {system.name: system for system in systems}
    return by_name[meant_by(wanted, list(by_name), systems[0].titles, source)]
