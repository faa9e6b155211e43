"""CMC curves (Figures 4 to 6 of the ensembles paper), and learning curves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from auricle.report.figures.figure import COLOURS, Chart, add_legend, panels
from auricle.report.findings import Findings
from auricle.report.names import file_name, training_title
from auricle.report.outcomes import scores_of
from auricle.report.seed_groups import SeedGroup, grouped, with_figures

RANKS_SHOWN = 20
_ONE_CHART = ["experiment", "train_dataset", "train_condition", "recipe"]
_CURVES = {
    "loss": "Training loss",
    "accuracy": "Training accuracy",
    "validation_auc": "Validation AUC",
    "validation_rank1": "Validation rank-1",
}
_LINES = ("-", "--", ":")  # once the colours repeat


def cmc_charts(seed_groups: list[SeedGroup]) -> Iterator[Chart]:
    """A chart of CMC curves for each dataset and condition, with the range over seeds shaded."""
    for alike in grouped(with_figures(seed_groups), "dataset", "condition"):
        by_recipe = grouped(alike, "experiment", "recipe")
        figure, plots = panels(len(by_recipe), alike[0].title)
        for plot, group in zip(plots, by_recipe, strict=True):
            for each in group:
                curves = [
                    pd.read_csv(scores_of(result) / "cmc.csv")["rate"] for result in each.results
                ]
                rates = 100 * np.array(curves)[:, :RANKS_SHOWN]
                ranks = np.arange(rates.shape[1]) + 1
                line = draw_cmc(plot, rates.mean(0), each.model_title)
                shade = {"color": line.get_color(), "alpha": 0.12, "linewidth": 0}
                plot.fill_between(ranks, rates.min(0), rates.max(0), **shade)  # type: ignore[arg-type]
            experiment = group[0].config.title(group[0].first.experiment)
            plot.set(title=f"{experiment}: {group[0].recipe_title}")
            # matplotlib's own list would leave out a name that starts with an underscore.
            plot.legend(plot.lines, [each.model_title for each in group], loc="lower right")
        caption = f"CMC curves on {alike[0].title}: the mean over seeds, and their range."
        yield Chart(
            file_name("cmc", alike[0].first.dataset, alike[0].first.condition),
            caption,
            figure,
            alike[0].first.experiment,
        )


def draw_cmc(plot: Axes, percentages: ArrayLike, label: str) -> Line2D:
    """Add the first ranks of a CMC curve to a plot."""
    shown = np.asarray(percentages)[:RANKS_SHOWN]
    (line,) = plot.plot(np.arange(len(shown)) + 1, shown, label=label)
    ticks = [rank for rank in (1, 5, 10, 15, 20) if rank <= len(shown)]
    plot.set(xlabel="Rank", ylabel="Identified (%)", xticks=ticks)
    return line


def learning_charts(findings: Findings) -> Iterator[Chart]:
    """A chart of learning curves for each training set and recipe, with a colour a model."""
    config = findings.config
    for names, curves in findings.curves.groupby(_ONE_CHART, sort=False):
        experiment, dataset, condition, recipe = map(str, names)
        trained_on = training_title(config, experiment, dataset, condition)
        title = f"{trained_on}: {config.title(recipe)}"
        shown = [each for each in _CURVES if each in curves and curves[each].notna().any()]
        figure, plots = panels(len(shown), title)
        for number, (_, runs) in enumerate(curves.groupby(["model", "settings"], sort=False)):
            first = runs.iloc[0]
            label = ", ".join(filter(None, [config.title(first["model"]), first["settings"]]))
            if "diverged" in runs and runs["diverged"].any():
                label += " (diverged)"
            for plot, column in zip(plots, shown, strict=True):
                for seed, curve in runs.dropna(subset=column).groupby("seed"):
                    lap, colour = divmod(number, len(COLOURS))
                    style = f"C{colour}{'.' * (len(curve) < 30)}{_LINES[lap % 3]}"
                    named = label if seed == first["seed"] else None
                    plot.plot(curve["epoch"], curve[column], style, label=named)
                plot.set(xlabel="Epoch", ylabel=_CURVES[column])
                plot.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        add_legend(figure, plots[0])
        name = file_name("learning", experiment, dataset, condition, recipe)
        yield Chart(name, f"Learning curves, a line for each seed. {title}.", figure, experiment)
