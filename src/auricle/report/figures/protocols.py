"""Figures of search, sets of pairs, folds, fairness and robustness."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from auricle.config.degradations import Degradation
from auricle.config.metrics import metric_named
from auricle.files import read_json
from auricle.metrics.evaluation import Evaluation
from auricle.report.figures.curves import draw_cmc
from auricle.report.figures.figure import Chart, add_legend, panels
from auricle.report.figures.verification import draw_det
from auricle.report.findings import Findings
from auricle.report.names import file_name, set_title
from auricle.report.outcomes import analysis_file, scores_of
from auricle.report.seed_groups import SeedGroup, grouped, with_figures

_SETTING = ("experiment", "dataset", "train_condition", "condition", "protocol")


def protocol_charts(findings: Findings) -> Iterator[Chart]:
    """The charts of every further protocol that ran."""
    drawings: dict[str, Callable[..., tuple[Figure, str]]] = {"search": _search, "pairs": _pairs}
    drawings["fairness"] = partial(_fairness, findings.fairness)
    for protocol, draw in drawings.items():
        for group in grouped(findings.analysed(protocol), *_SETTING):
            first = group[0].first
            setting = f"{first.experiment}{group[0].trained_note}, protocol {first.protocol}"
            title = f"{group[0].title} ({setting})"
            figure, caption = draw(group, title)
            name = file_name(protocol, *(getattr(first, column) for column in _SETTING))
            yield Chart(name, f"{caption} {title}.", figure, first.experiment)
    yield from _folds(findings)
    yield from _robustness(findings)


def _label(seed_group: SeedGroup) -> str:
    return f"{seed_group.model_title} ({seed_group.recipe_title})"


def _curves(seed_group: SeedGroup) -> dict[str, Any]:
    return read_json(analysis_file(seed_group.first, "curves.json"))


def _search(group: Sequence[SeedGroup], title: str) -> tuple[Figure, str]:
    is_open = bool(_curves(group[0])["search"]["fpir"])
    figure, plots = panels(1 + is_open, title)
    for each in group:
        curve = _curves(each)["search"]
        draw_cmc(plots[0], 100 * np.array(curve["cmc"]), _label(each))
        if is_open:
            plots[1].semilogx(100 * np.array(curve["fpir"]), 100 * np.array(curve["fnir"]))
    plots[0].set(title="CMC")
    if is_open:
        plots[1].set(title="Open-set search", xlabel="FPIR (%)", ylabel="FNIR (%)")
        plots[1].xaxis.set_major_formatter("{x:g}")
    add_legend(figure, plots[0])
    return figure, "Search by the first seed, as means over the gallery's draws."


def _pairs(group: Sequence[SeedGroup], title: str) -> tuple[Figure, str]:
    figure, plots = panels(len(group), title, 2.9)
    for plot, each in zip(plots, group, strict=True):
        everything = Evaluation.load(scores_of(each.first)).roc
        draw_det(plot, everything["far"], 1 - np.array(everything["tar"]), "all pairs")
        for name, curve in _curves(each).items():
            if "fmr" in curve:
                draw_det(plot, curve["fmr"], curve["fnmr"], name)
        plot.set_title(_label(each))
    add_legend(figure, plots[0])
    return figure, "DET curves of each set of pairs, by the first seed."


def _fairness(rates: pd.DataFrame, group: Sequence[SeedGroup], title: str) -> tuple[Figure, str]:
    count = len(group[0].rows_in(rates)) // 2
    figure, plots = panels(2, title, min(9, 1 + 0.25 * count * len(group)))
    for number, each in enumerate(group):
        for plot, metric in zip(plots, ("fmr", "fnmr"), strict=True):
            rows = each.rows_in(rates[rates["metric"] == metric])
            mean, low, high = 100 * rows[["mean", "low", "high"]].to_numpy(float).T
            places = np.arange(len(rows)) + 0.6 * ((number + 0.5) / len(group) - 0.5)
            plot.errorbar(mean, places, xerr=[mean - low, high - mean], fmt="o", label=_label(each))
            names = rows["attribute"] + ": " + rows["group"].astype(str)
            names = names.mask(np.isnan(mean), names + " (too small)")
            plot.set_yticks(range(len(rows)), names)
            plot.set(xlabel=f"{metric.upper()} (%)", ylim=(len(rows) - 0.5, -0.5))
    add_legend(figure, plots[0])
    return figure, "Each group's error rates at one threshold, with 95% intervals."


def _folds(findings: Findings) -> Iterator[Chart]:
    pooled = with_figures(each for each in findings.groups() if each.first.folds)
    for group in grouped(pooled, *_SETTING):
        first = group[0].first
        title = f"{group[0].title} ({first.experiment}, protocol {first.protocol})"
        figure, plots = panels(len(group), title, 2.9)
        for plot, each in zip(plots, group, strict=True):
            for number, fold in enumerate(each.first.job.parents_as("folds"), 1):
                roc = Evaluation.load(scores_of(each.first, fold)).roc
                draw_det(plot, roc["far"], 1 - np.array(roc["tar"]), f"fold {number}")
            plot.set_title(_label(each))
        add_legend(figure, plots[0])
        name = file_name("folds", *(getattr(first, column) for column in _SETTING))
        yield Chart(
            name, f"Each fold's DET curve, by the first seed. {title}.", figure, first.experiment
        )


def _robustness(findings: Findings) -> Iterator[Chart]:
    """A plot for each kind of degradation, from the condition that it starts from."""
    steps = {n: s for n, s in findings.config.conditions.items() if isinstance(s, Degradation)}
    for group in grouped(with_figures(findings.groups()), "experiment", "dataset", "protocol"):
        first, tested, kinds = (
            group[0].first,
            {each.first.condition for each in group},
            defaultdict(list),
        )
        for name in sorted(tested & steps.keys(), key=lambda name: (steps[name].severity, name)):
            kinds[steps[name].step, steps[name].source].append(name)
        if not kinds:
            continue
        title = (
            f"{set_title(findings.config, first.dataset)} ({first.experiment}, {first.protocol})"
        )
        metric, heading = group[0].headline, metric_named(group[0].headline).heading
        figure, plots = panels(len(kinds), title)
        # One that is trained in each condition has one line too.
        retrained = all(each.first.condition == each.first.train_condition for each in group)
        systems = grouped(group, "model", "recipe", *([] if retrained else ["train_condition"]))
        for plot, ((_, source), names) in zip(plots, kinds.items(), strict=True):
            levels = {source: "none"} if source in tested else {}
            levels |= {name: f"{steps[name].level:g}" for name in names}
            for system in systems:
                _draw_levels(plot, system, list(levels), metric)
            plot.set_xticks(range(len(levels)), list(levels.values()))
            plot.set(title=steps[names[0]].label, xlabel=steps[names[0]].unit, ylabel=heading)
        add_legend(figure, plots[0])
        caption = f"{heading} as the images get worse, with 95% intervals. {title}."
        yield Chart(
            file_name("robustness", first.experiment, first.dataset, first.protocol),
            caption,
            figure,
            first.experiment,
        )


def _draw_levels(plot: Axes, system: list[SeedGroup], conditions: list[str], metric: str) -> None:
    found = {each.first.condition: each for each in system}
    points = np.full((len(conditions), 3), np.nan)
    for point, each in zip(points, map(found.get, conditions), strict=True):
        ends = each and each.interval(metric)
        point[:] = [
            each.mean(metric) if each else np.nan,
            *((ends.low, ends.high) if ends else [np.nan] * 2),
        ]
    points *= metric_named(metric).scale
    trained = {each.first.train_condition for each in system}
    label = _label(system[0]) + (f", trained {min(trained)}" if len(trained) == 1 else "")
    (line,) = plot.plot(points[:, 0], marker="o", label=label)
    plot.fill_between(
        range(len(points)), *points.T[1:], color=line.get_color(), alpha=0.12, linewidth=0
    )
