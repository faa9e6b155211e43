"""The figures that answer first: results with their intervals, cost, and ours against a paper's."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import cycle

import pandas as pd
from matplotlib.ticker import LogLocator, MaxNLocator

from auricle.config.metrics import metric_named
from auricle.report.figures.figure import MARKERS, Chart, add_legend, panels
from auricle.report.findings import Findings
from auricle.report.names import file_name, set_title
from auricle.report.papers.cells import Cell
from auricle.report.seed_groups import SeedGroup, grouped, with_figures
from auricle.report.tables.costs import COSTS_SHOWN

_SETTING = ("experiment", "dataset", "protocol")


def result_charts(findings: Findings) -> Iterator[Chart]:
    """For each experiment and test set, every row's headline figure with its interval."""
    for group in grouped(findings.groups(), *_SETTING):
        form = metric_named(metric := group[0].headline)
        heading, scale = form.heading, form.scale
        labels = [textwrap.fill(each.label_among(group), 24) for each in group]
        lines = max(label.count("\n") for label in labels) + 1
        figure, (plot,) = panels(1, _title(group), 0.55 + (0.1 + 0.13 * lines) * len(group))
        for place, each in enumerate(group):
            if ends := each.interval(metric):
                plot.plot([scale * ends.low, scale * ends.high], [place] * 2, color="C0", ls="-")
            if (value := each.mean(metric)) is None:
                middle = {"ha": "center", "va": "center", "transform": plot.get_yaxis_transform()}
                plot.text(0.5, place, each.text(metric), **middle)  # type: ignore[arg-type]
            else:
                plot.plot(scale * value, place, "o", color="C0")
        plot.set_yticks(range(len(group)), labels)
        plot.set(xlabel=heading, ylim=(len(group) - 0.5, -0.5))
        plot.xaxis.set_major_locator(MaxNLocator(4))
        caption = f"{heading} on {_title(group)}, with 95% intervals over subjects and seeds."
        yield Chart(_name("results", group), caption, figure, group[0].first.experiment)


def cost_charts(findings: Findings) -> Iterator[Chart]:
    """Accuracy against size and latency, wherever models of different costs met one test set."""
    costs = {group: group.rows_in(findings.costs) for group in with_figures(findings.groups())}
    for group in grouped((each for each in costs if len(costs[each])), *_SETTING):
        if len({costs[each]["parameters"].iloc[0] for each in group}) > 1:
            yield _cost_chart(group, [costs[each] for each in group])


def _cost_chart(group: list[SeedGroup], costs: list[pd.DataFrame]) -> Chart:
    form = metric_named(metric := group[0].headline)
    figure, plots = panels(2, _title(group))
    for plot, column in zip(plots, ("parameters", "latency_ms"), strict=True):
        title, unit, _ = COSTS_SHOWN[column]
        values = [seeds[column].mean() / unit for seeds in costs]
        for each, value, marker in zip(group, values, cycle(MARKERS)):
            accuracy = form.shown(each.mean(metric) or 0)
            plot.plot(value, accuracy, marker, ls="", label=each.label_among(group))
        if min(values) > 0.01 and max(values) > 20 * min(values):
            plot.set_xscale("log")
            plot.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            plot.xaxis.set_major_formatter("{x:g}")
            plot.xaxis.set_minor_formatter("")
        plot.set(xlabel=title, ylabel=form.heading)
    add_legend(figure, plots[0])
    caption = f"Accuracy against cost on {_title(group)}. Latency is for one image on one thread."
    return Chart(_name("cost", group), caption, figure, group[0].first.experiment)


def published_chart(table: str, cells: Sequence[Cell]) -> Chart:
    """Our figures against a paper's. A point on the diagonal equals the published one."""
    figure, (plot,) = panels(1, "Ours against the published figures", 2.9)
    frame = pd.DataFrame(cells)
    for (name, own), marker in zip(frame.groupby("group", sort=False), cycle(MARKERS)):
        plot.plot(own["theirs"], own["ours"], marker, ls="", label=name)
    figures = frame[["ours", "theirs"]].to_numpy()
    room = max(0.08 * (figures.max() - figures.min()), 0.01 * figures.max())
    limits = figures.min() - room, figures.max() + room
    plot.plot(limits, limits, color="grey", ls="-", linewidth=0.8, zorder=1)
    metric = cells[0].metric
    plot.set(xlabel=f"{metric}, published", ylabel=f"{metric}, ours", xlim=limits, ylim=limits)
    add_legend(figure, plot)
    caption = "Our figures against the published ones. The table's notes say how the runs differ."
    return Chart(f"{table}_against_published", caption, figure)


def _title(group: Sequence[SeedGroup]) -> str:
    result = group[0].first
    return set_title(group[0].config, result.dataset) + (
        ", by ear" if result.protocol == "ear" else ""
    )


def _name(kind: str, group: Sequence[SeedGroup]) -> str:
    return file_name(kind, *(getattr(group[0].first, column) for column in _SETTING))
