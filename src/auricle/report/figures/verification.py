"""ROC and DET curves, score histograms, and Figures 4 to 6 of the overlap paper."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.special import ndtri

from auricle.metrics.evaluation import Evaluation
from auricle.report.figures.figure import Chart, add_legend, panels
from auricle.report.names import file_name
from auricle.report.outcomes import scores_of
from auricle.report.papers import overlap
from auricle.report.papers.published import published
from auricle.report.seed_groups import SeedGroup, grouped, with_figures

_DET_TICKS = np.array([0.1, 1, 5, 20, 50, 80, 95])  # per cent


def score_charts(seed_groups: list[SeedGroup]) -> Iterator[Chart]:
    """Charts of the first seed's ROC and DET curves and score histograms."""
    columns = ("experiment", "dataset", "train_condition", "condition", "protocol")
    scored = with_figures(each for each in seed_groups if not each.first.folds)
    for group in grouped(scored, *columns):
        result = group[0].first
        setting = f"{result.experiment}{group[0].trained_note}, protocol {result.protocol}"
        title = f"{group[0].title} ({setting})"
        figure, (roc, det, *histograms) = panels(2 + len(group), title, 2.1)
        for each, histogram in zip(group, histograms, strict=True):
            evaluation = Evaluation.load(scores_of(each.first))
            label = each.label_among(group)
            far, tar = (np.array(evaluation.roc[rate]) for rate in ("far", "tar"))
            roc.plot(100 * far, 100 * tar, label=label)
            draw_det(det, far, 1 - tar)
            _draw_histograms(histogram, evaluation.histograms, label)
        roc.set(title="ROC", xlabel="FMR (%)", ylabel="1 − FNMR (%)")
        det.set(title="DET")
        add_legend(figure, roc, histograms[0])
        name = file_name("scores", *(getattr(result, column) for column in columns))
        yield Chart(
            name, f"Curves and cosine scores of the first seed. {title}.", figure, result.experiment
        )


def draw_det(plot: Axes, fmr: ArrayLike, fnmr: ArrayLike, label: str | None = None) -> None:
    """Add a DET curve to a plot, whose axes become normal deviates."""
    plot.plot(*(ndtri(np.clip(rates, 1e-9, 1 - 1e-9)) for rates in (fmr, fnmr)), label=label)
    ticks, labels = ndtri(_DET_TICKS / 100), [f"{tick:g}" for tick in _DET_TICKS]
    plot.set(xlabel="FMR (%)", xticks=ticks, xticklabels=labels, xlim=ticks[[0, -1]])
    plot.set(ylabel="FNMR (%)", yticks=ticks, yticklabels=labels, ylim=ticks[[0, -1]])


def overlap_charts(seed_groups: list[SeedGroup], with_published: bool = True) -> Iterator[Chart]:
    """Figures 4 to 6 of the overlap paper, from our AUCs and from the published ones."""
    printed = published("overlap_table2").replace({"dataset": overlap.DATASETS})
    runs = overlap.aucs_by_run(seed_groups)
    runs |= {"published": printed} if runs and with_published else {}
    for source, aucs in runs.items():
        if len(pairs := overlap.percentage_variation(aucs)):
            yield _variation_chart(source, pairs)
        yield _models_chart(source, aucs)
        yield _range_chart(source, aucs)


def _variation_chart(source: str, pairs: pd.DataFrame) -> Chart:
    datasets = pairs["dataset"].unique()
    figure, plots = panels(len(datasets), f"Gain from overlap ({source})", 2.1, 2)
    for plot, dataset in zip(plots, datasets, strict=True):
        own = pairs[pairs["dataset"] == dataset]
        _bars(plot, "p" + own["patch"].astype(str), "ViT-" + own["size"], own["pv"])
        plot.axhline(0, color="black", linewidth=0.8)
        plot.set(title=dataset, ylabel="PV (%)")
    add_legend(figure, plots[0])
    caption = f"The AUC's relative change when the stride is halved (Figure 4); {source}."
    return Chart(file_name("overlap_figure4", source), caption, figure)


def _models_chart(source: str, aucs: pd.DataFrame) -> Chart:
    datasets = aucs["dataset"].unique()
    figure, plots = panels(len(datasets), f"AUC by patch and stride ({source})", 2.1, 2)
    for plot, dataset in zip(plots, datasets, strict=True):
        own = aucs[aucs["dataset"] == dataset]
        settings = "p" + own["patch"].astype(str) + " s" + own["stride"].astype(str)
        _bars(plot, settings, "ViT-" + own["size"], own["auc"] - 0.5, bottom=0.5)
        plot.set(title=dataset, ylabel="AUC")
    add_legend(figure, plots[0])
    caption = f"Each model's AUC, rising from chance (Figure 5); {source}."
    return Chart(file_name("overlap_figure5", source), caption, figure)


def _range_chart(source: str, aucs: pd.DataFrame) -> Chart:
    figure, (plot,) = panels(1, f"AUC over all models ({source})")
    ranges = aucs.groupby("dataset", sort=False)["auc"].agg(["min", "mean", "max"])
    tall = ranges.reset_index().melt("dataset")
    _bars(plot, tall["dataset"], tall["variable"], tall["value"] - 0.5, bottom=0.5)
    plot.set(ylabel="AUC")
    add_legend(figure, plot)
    caption = f"The lowest, mean and highest AUC on each dataset (Figure 6); {source}."
    return Chart(file_name("overlap_figure6", source), caption, figure)


def _bars(
    plot: Axes,
    places: pd.Series,
    kinds: pd.Series,
    heights: pd.Series,
    bottom: float = 0.0,
) -> None:
    positions, names = places.factorize()
    width = min(0.8 / kinds.nunique(), 0.3)
    for number, kind in enumerate(kinds.unique()):
        own, shift = (kinds == kind).to_numpy(), (number - (kinds.nunique() - 1) / 2) * width
        plot.bar(positions[own] + shift, heights[own], width, bottom, label=kind)
    plot.set(xticks=range(len(names)), xticklabels=names, xlim=(-0.6, len(names) - 0.4))
    plot.xaxis.grid(False)


def _draw_histograms(plot: Axes, histograms: dict[str, list[float]], title: str) -> None:
    edges = np.array(histograms["edges"])
    for kind in ("genuine", "impostor"):
        shares = np.divide(histograms[kind], sum(histograms[kind]))
        plot.stairs(shares, edges, fill=True, alpha=0.5, label=kind)
    used = np.flatnonzero(np.add(histograms["genuine"], histograms["impostor"]))
    plot.set(xlabel="Cosine", ylabel="Share of pairs", xlim=edges[[used[0], used[-1] + 1]])
    plot.set_title(textwrap.fill(title, 32), fontsize=7.5)
