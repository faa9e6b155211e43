"""The plots that an experiment's `figures` asks for, which go into a paper as they are."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import expit

from auricle.config.paper_parts import Plot
from auricle.config.studies import Study
from auricle.metrics.evaluation import Evaluation
from auricle.report.figures.curves import RANKS_SHOWN, draw_cmc
from auricle.report.figures.figure import COLOURS, MARKERS, Chart, add_legend
from auricle.report.figures.verification import draw_det
from auricle.report.findings import Findings
from auricle.report.names import file_name, set_title
from auricle.report.outcomes import scores_of
from auricle.report.seed_groups import SeedGroup, with_figures

_LINES = ("-", "--", "-.", ":")  # which tell curves apart in grey, with the markers
_FMRS = expit(np.linspace(-12, 7, 191))  # at which several seeds' curves are averaged


def paper_plots(findings: Findings) -> Iterator[Chart]:
    """A chart for each plot that has a result to show."""
    for experiment in findings.plan.experiments:
        study = findings.config.experiments[experiment]
        if not isinstance(study, Study):
            continue
        groups = [group for group in findings.groups() if group.first.experiment == experiment]
        for name, plot in study.figures.items():
            if curves := _chosen(with_figures(groups), plot, study):
                yield _chart(file_name(experiment, name), plot, curves)


def _chosen(groups: list[SeedGroup], plot: Plot, study: Study) -> dict[SeedGroup, str]:
    """The curves with their labels, in the order in which the plot names them."""
    dataset = plot.dataset or study.test_sets[0]
    protocol = plot.protocol or getattr(study, "protocols", [None])[0]
    groups = [
        g for g in groups if g.first.dataset == dataset and protocol in (None, g.first.protocol)
    ]
    if plot.models is None:
        return {group: group.label_among(groups) for group in groups}
    curves = {}
    for wanted in plot.models:
        parts = wanted.split("/")
        fitting = [group for group in groups if set(parts) <= _parts(group)]
        for group in fitting:
            title = ", ".join(map(group.config.title, parts))
            curves[group] = f"{title}, {group.label_among(fitting)}" if fitting[1:] else title
    return curves


def _parts(group: SeedGroup) -> set[str]:
    result = group.first
    swept = (f"{key}={value}" for key, value in result.settings.items())
    return {result.model, result.recipe, result.condition, *swept}


def _chart(name: str, settings: Plot, curves: dict[SeedGroup, str]) -> Chart:
    groups = list(curves)
    figure = Figure((settings.width, 0.75 * settings.width), layout="constrained")
    plot, tables = figure.add_subplot(), []
    styles = zip(cycle(COLOURS), cycle(_LINES), cycle(MARKERS))
    for number, (group, (colour, line, marker)) in enumerate(zip(groups, styles, strict=False)):
        label = curves[group]
        if settings.curve == "cmc":
            points = _cmc(group)
            draw_cmc(plot, 100 * points["rate"], label)
        elif settings.curve == "det":
            points = _roc(group)
            draw_det(plot, points["fmr"], points["fnmr"], label)
        else:
            points = _roc(group)
            plot.semilogx(100 * points["fmr"], 100 * (1 - points["fnmr"]), label=label)
            lowest = max(points["fmr"][points["fmr"] > 0].min(), 1e-4)
            plot.set(
                xlabel="FMR (%)", ylabel="1 − FNMR (%)", xlim=(100 * lowest, 100), ylim=(0, 100)
            )
            plot.xaxis.set_major_formatter("{x:g}")
        # Markers lie at even distances along a curve, and those of two curves don't coincide.
        spacing = (0.2 * number / len(groups), 0.2)
        plot.lines[-1].set(color=colour, ls=line, marker=marker, markevery=spacing, mfc="white")
        tables.append(points.assign(model=label))
    plot.set_title(settings.title or "")
    add_legend(figure, plot)
    first = groups[0].first
    means = ", as means over seeds" if any(len(group.results) > 1 for group in groups) else ""
    caption = (
        f"{settings.curve.upper()} curves on {set_title(groups[0].config, first.dataset)}{means}."
    )
    table = pd.concat(tables)
    return Chart(
        name, caption, figure, first.experiment, points=table[["model", *table.columns[:-1]]]
    )


def _cmc(group: SeedGroup) -> pd.DataFrame:
    curves = [pd.read_csv(scores_of(result) / "cmc.csv") for result in group.results]
    return pd.concat(curves).groupby("rank", as_index=False).mean().head(RANKS_SHOWN)


def _roc(group: SeedGroup) -> pd.DataFrame:
    """By rising FMR. One seed's points are exact, and several are averaged at fixed FMRs."""
    rocs = [Evaluation.load(scores_of(result)).roc for result in group.results]
    curves = [(np.array(roc["far"][::-1]), 1 - np.array(roc["tar"][::-1])) for roc in rocs]
    if len(curves) == 1:
        return pd.DataFrame({"fmr": curves[0][0], "fnmr": curves[0][1]})
    measured = _FMRS[max(fmr[fmr > 0].min() for fmr, _ in curves) <= _FMRS]
    fnmr = np.mean([np.interp(measured, *curve) for curve in curves], axis=0)
    return pd.DataFrame({"fmr": measured, "fnmr": fnmr})
