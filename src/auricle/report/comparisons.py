"""comparisons.csv: which seed groups a `compare` pairs, and their differences."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from typing import Any

import pandas as pd

from auricle.config import Config
from auricle.config.experiments import Comparison
from auricle.config.metrics import STUDY_METRICS
from auricle.config.studies import Study
from auricle.config.sweeps import settings_text
from auricle.metrics.holm import holm
from auricle.metrics.intervals import compare
from auricle.plan import Plan
from auricle.report.seed_groups import GROUP_COLUMNS, SeedGroup, grouped

BASELINE = "baseline"  # the `factor` of an ablation's rows
_COMPARISON_COLUMNS = [
    "factor",
    "first",
    "second",
    "metric",
    "difference",
    "low",
    "high",
    "p_value",
]
# An ensemble may mix recipes, and a model is mostly trained in the condition it is tested in.
_BROUGHT_ALONG = {"model": ["recipe", "train_dataset"], "condition": ["train_condition"]}
_CONDITIONS = ["train_condition", "condition"]


def comparisons_frame(plan: Plan, everything: list[SeedGroup]) -> pd.DataFrame:
    """The rows of comparisons.csv: each difference with its interval and p-value.

    Columns in which the two sides differ are empty. `p_corrected` is by Holm's method, over the
    comparisons of one experiment and metric.
    """
    rows: list[dict[str, Any]] = []
    for name, experiment in plan.config.experiments.items():
        seed_groups = [each for each in everything if each.first.experiment == name]
        for comparison in experiment.compare if isinstance(experiment, Study) else []:
            rows += _differences(seed_groups, comparison)
    for each, baseline in baseline_pairs(everything):
        labels = each.key | {"factor": BASELINE}
        for side, one, other in (("first", each, baseline), ("second", baseline, each)):
            labels[side] = settings_text({k: v for k, v in one.key.items() if v != other.key[k]})
        rows += _compared(each, baseline, labels) if each is not baseline else []
    frame = pd.DataFrame(rows, columns=[*GROUP_COLUMNS, *plan.swept, *_COMPARISON_COLUMNS])
    families = frame.dropna(subset="p_value").groupby(["experiment", "metric"])["p_value"]
    return frame.assign(p_corrected=families.transform(lambda values: holm(values.tolist())))


def side_title(config: Config, side: str) -> str:
    """A row's `first` or `second` by its title, with what follows it in brackets."""
    name, bracket, details = side.partition(" (")
    return config.title(name) + bracket + details


def baseline_pairs(seed_groups: list[SeedGroup]) -> Iterator[tuple[SeedGroup, SeedGroup]]:
    """Each baseline with itself, and then each variant with it.

    A variant gets the baseline on its test set and protocol that it has most in common with.
    """
    for alike in grouped(seed_groups, "experiment", "dataset", "protocol"):
        experiment = alike[0].config.experiments[alike[0].first.experiment]
        marks = experiment.baseline_values if isinstance(experiment, Study) else {}
        baselines = [each for each in alike if marks and marks.items() <= each.key.items()]
        for baseline in baselines:
            yield baseline, baseline
            for each in (each for each in alike if each not in baselines):
                shared = [len(each.key.items() & other.key.items()) for other in baselines]
                if baselines[shared.index(max(shared))] is baseline:
                    yield each, baseline


def _differences(seed_groups: list[SeedGroup], comparison: Comparison) -> Iterator[dict[str, Any]]:
    factor, (first, second) = comparison.factor, comparison.values
    for each, other in _pairs(seed_groups, comparison):
        shared = {column: value for column, value in each.key.items() if value == other.key[column]}
        labels = dict.fromkeys(each.key, "") | shared
        labels |= {"factor": factor, "first": first, "second": second}
        for side, one in (("first", each), ("second", other)) if factor == "model" else ():
            apart = [] if "recipe" in shared else [one.first.recipe]
            apart += [] if shared.keys() >= set(_CONDITIONS) else [_conditions(one)]
            labels[side] += f" ({', '.join(apart)})" if apart else ""
        yield from _compared(each, other, labels)


def _compared(
    each: SeedGroup, other: SeedGroup, labels: dict[str, str]
) -> Iterator[dict[str, Any]]:
    for metric in STUDY_METRICS[each.first.study][:2]:
        ours, theirs = each.estimates(metric), other.estimates(metric)
        if ours and theirs:
            found = asdict(compare(ours, theirs))
        elif each.has_figures and other.has_figures:
            found = {"difference": (each.mean(metric) or 0) - (other.mean(metric) or 0)}
        else:
            found = {"difference": float("nan")}
        yield labels | {"metric": metric} | found


def _pairs(
    seed_groups: list[SeedGroup], comparison: Comparison
) -> list[tuple[SeedGroup, SeedGroup]]:
    """Each seed group with those that differ from it only in the factor, or else also in what
    that brings along. An ensemble without such a partner meets those of every condition."""
    factor = comparison.factor
    firsts, seconds = ([s for s in seed_groups if s.key[factor] == v] for v in comparison.values)
    candidates, along = list(product(firsts, seconds)), [factor, *_BROUGHT_ALONG.get(factor, [])]

    def partners(one: SeedGroup, varied: list[str]) -> set[int]:
        # Two winners may differ in whatever they were chosen by.
        fixed = one.key.keys() - set(varied) - _chosen_columns(one)
        return {
            number
            for number, (a, b) in enumerate(candidates)
            if (one is a or one is b) and all(_agree(a, b, column) for column in fixed)
        }

    chosen: set[int] = set()
    for one in firsts + seconds:
        found = partners(one, [factor]) or partners(one, along)
        if not found and factor == "model" and len(one.first.members) > 1:
            found = partners(one, along + _CONDITIONS)
        chosen |= found
    return [candidates[number] for number in sorted(chosen)]


def _agree(one: SeedGroup, other: SeedGroup, column: str) -> bool:
    """A row without a swept setting, such as a frozen network's, meets each of its values."""
    values = {one.key[column], other.key[column]}
    return len(values) == 1 or (column in one.swept and "" in values)


def _chosen_columns(seed_group: SeedGroup) -> set[str]:
    keys: list[dict[str, Any]] = [
        {"model": member.model, "recipe": member.recipe, **member.settings}
        for member in seed_group.first.candidates
    ]
    return {column for key in keys for column, value in key.items() if value != keys[0][column]}


def _conditions(seed_group: SeedGroup) -> str:
    trained, tested = (seed_group.key[column] for column in _CONDITIONS)
    return tested if trained == tested else f"{tested}, trained {trained}"
