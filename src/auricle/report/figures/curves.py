"""CMC curves (Figures 4 to 6 of the ensembles paper), and learning curves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from auricle.config.model_names import model_title
from auricle.plan import Plan
from auricle.plan.jobs import Job
from auricle.report.figures.figure import Chart, panels
from auricle.report.names import file_name, set_title
from auricle.report.seed_groups import SeedGroup, grouped

_RANKS_SHOWN = 20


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
            title = f"{group[0].first.experiment}: {group[0].first.recipe}"
            plot.set(title=title, xlabel="Rank", ylabel="Identified (%)")
            plot.set_xticks([rank for rank in (1, 5, 10, 15, 20) if rank <= ranks[-1]])
            plot.legend(loc="lower right")
        caption = f"CMC curves on {alike[0].title}: the mean over seeds, and their range."
        yield Chart(
            file_name("cmc", alike[0].first.dataset, alike[0].first.condition), caption, figure
        )


def learning_charts(plan: Plan, seed_groups: list[SeedGroup]) -> Iterator[Chart]:
    """A chart of learning curves for each training set and recipe, with a colour a model."""
    alone = [each for each in seed_groups if len(each.first.members) == 1]
    for group in grouped(alone, "experiment", "train_dataset", "train_condition", "recipe"):
        cell = group[0].first
        if group[0].recipes[0].strategy in ("probe", "frozen"):
            continue
        title = f"{set_title(plan.config, cell.train_dataset, cell.train_condition)}: {cell.recipe}"
        figure, plots = panels(2, title)
        for number, (each, *_) in enumerate(grouped(group, "model")):
            for seed, run in enumerate(each.cells):
                curve = pd.read_csv(_training_of(run.job).path / "curve.csv")
                label = None if seed else model_title(each.first.model)
                for plot, column in zip(plots, ("loss", "accuracy"), strict=True):
                    marker = "." if len(curve) < 30 else ""
                    plot.plot(curve["epoch"], curve[column], f"C{number}{marker}-", label=label)
                    plot.set(xlabel="Epoch", ylabel=f"Training {column}")
                    plot.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        plots[0].legend()
        name = file_name(
            "learning", cell.experiment, cell.train_dataset, cell.train_condition, cell.recipe
        )
        yield Chart(name, f"Learning curves, a line for each seed. {title}.", figure)


def _training_of(scored: Job) -> Job:
    if scored.stage == "rank":
        return scored.parents_as("members")[0]
    return scored.parents_as("embeddings")[0].parents_as("model")[0].unrefined
