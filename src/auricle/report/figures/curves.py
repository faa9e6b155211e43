"""CMC curves (Figures 4 to 6 of the ensembles paper), and learning curves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from auricle.config.model_names import model_title
from auricle.plan import Plan
from auricle.report.figures.figure import Chart, panels
from auricle.report.learning_curves import curves_frame
from auricle.report.names import file_name, set_title
from auricle.report.seed_groups import SeedGroup, grouped

_RANKS_SHOWN = 20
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
    for alike in grouped(seed_groups, "dataset", "condition"):
        by_recipe = grouped(alike, "experiment", "recipe")
        figure, plots = panels(len(by_recipe), alike[0].title)
        for plot, group in zip(plots, by_recipe, strict=True):
            for each in group:
                curves = [pd.read_csv(cell.job.path / "cmc.csv")["rate"] for cell in each.cells]
                rates = 100 * np.array(curves)[:, :_RANKS_SHOWN]
                ranks = np.arange(rates.shape[1]) + 1
                (line,) = plot.plot(ranks, rates.mean(0), label=model_title(each.first.model))
                shade = {"color": line.get_color(), "alpha": 0.12, "linewidth": 0}
                plot.fill_between(ranks, rates.min(0), rates.max(0), **shade)  # type: ignore[arg-type]
            title = f"{group[0].first.experiment}: {group[0].first.recipe_title}"
            plot.set(title=title, xlabel="Rank", ylabel="Identified (%)")
            plot.set_xticks([rank for rank in (1, 5, 10, 15, 20) if rank <= ranks[-1]])
            plot.legend(loc="lower right")
        caption = f"CMC curves on {alike[0].title}: the mean over seeds, and their range."
        yield Chart(
            file_name("cmc", alike[0].first.dataset, alike[0].first.condition), caption, figure
        )


def learning_charts(plan: Plan, seed_groups: list[SeedGroup]) -> Iterator[Chart]:
    """A chart of learning curves for each training set and recipe, with a colour a model."""
    frame = curves_frame(plan)
    frame = frame[frame["experiment"].isin({each.first.experiment for each in seed_groups})]
    for names, curves in frame.groupby(_ONE_CHART, sort=False):
        experiment, dataset, condition, recipe = map(str, names)
        title = f"{set_title(plan.config, dataset, condition)}: {recipe}"
        shown = [each for each in _CURVES if each in curves and curves[each].notna().any()]
        figure, plots = panels(len(shown), title)
        for number, (_, runs) in enumerate(curves.groupby(["model", "settings"], sort=False)):
            first = runs.iloc[0]
            label = ", ".join(filter(None, [model_title(first["model"]), first["settings"]]))
            for plot, column in zip(plots, shown, strict=True):
                for seed, curve in runs.dropna(subset=column).groupby("seed"):
                    style = f"C{number}{'.' * (len(curve) < 30)}{_LINES[number // 8 % 3]}"
                    named = label if seed == first["seed"] else None
                    plot.plot(curve["epoch"], curve[column], style, label=named)
                plot.set(xlabel="Epoch", ylabel=_CURVES[column])
                plot.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        figure.legend(*plots[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
        name = file_name("learning", experiment, dataset, condition, recipe)
        yield Chart(name, f"Learning curves, a line for each seed. {title}.", figure)
