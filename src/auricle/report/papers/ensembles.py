"""Tables 2 and 5 of the ensembles paper, with our figures beside the published ones."""

from typing import Any

import pandas as pd

from auricle.config.experiments import Split
from auricle.config.model_names import VGG_CANVAS, VGGS, model_title
from auricle.config.studies import Identification
from auricle.data.image_set import rows_of
from auricle.files import read_json
from auricle.plan import Plan
from auricle.report.names import ensembles_dataset
from auricle.report.papers.published import departures, ensembles_recipe, our_cells, published
from auricle.report.seed_groups import SeedGroup
from auricle.report.table import NOT_RUN, Table

_METRICS = {"rank1": "R1", "rank5": "R5", "cmc_auc": "AUC"}
_DATASETS = {"ami": "AMI", "amic": "AMIC", "wput": "WPUT"}
_MISPRINT = (
    "VGG-13-16-19 on AMI is printed with an AUC of 98.41, which its R1 and R5 make impossible. "
    "It is shown as printed."
)

PaperRow = tuple[str, str, str]  # dataset, strategy, model


def table2(seed_groups: list[SeedGroup]) -> Table:
    """The paper's Table 2: identification rates, ours beside the published ones.

    Datasets that we ran come first. Each has our rows, then the paper's others.
    """
    printed = {
        (row["dataset"], row["strategy"], row["model"]): row
        for row in rows_of(published("ensembles_table2"))
    }
    blocks: dict[str, list[dict[str, str]]] = {}
    notes = [
        "Per cent, as mean ± standard deviation over seeds; each seed draws its own split. "
        "The paper has one split, which is unpublished.",
        _MISPRINT,
    ]
    for each in seed_groups:
        place = paper_row(each)
        row = _row(each.title, each.recipe_title, each.model_title, each, place in printed)
        row |= _published_cells(printed.get(place) if place else None)
        blocks.setdefault(_paper_dataset(each) or each.title, []).append(row)
        notes += _notes(each, row["Model"], place if place in printed else None)
    matched = set(map(paper_row, seed_groups))
    for place, figures in printed.items():
        if place not in matched:
            dataset, strategy, model = place
            row = _row(_DATASETS[dataset], strategy, model, None) | _published_cells(figures)
            blocks.setdefault(dataset, []).append(row)
    for work in rows_of(published("ensembles_previous_work")):
        row = _row(_DATASETS[work["dataset"]], "previous work", work["work"], None)
        blocks[work["dataset"]].append(row | _published_cells(work))
    rows = [row for block in blocks.values() for row in block]
    title = "Identification (Alshazly et al. 2019, Table 2)"
    return Table("ensembles_table2", title, rows, 3, list(dict.fromkeys(notes)))


def paper_row(seed_group: SeedGroup) -> PaperRow | None:
    """The row of Table 2 that a seed group would reproduce."""
    dataset, strategies = (
        _paper_dataset(seed_group),
        {recipe.strategy for recipe in seed_group.recipes},
    )
    models = sorted(member.model for member in seed_group.first.members)
    if dataset is None or not set(models) <= set(VGGS) or len(strategies) > 1:
        return None
    name = "-".join(["VGG", *(model.removeprefix("vgg") for model in models)])
    if len(models) == 1:
        return dataset, strategies.pop(), name
    return (dataset, "ensemble", name) if strategies == {"fine_tuning"} else None


def best_published_rank1(seed_group: SeedGroup) -> float | None:
    """The paper's best rank-1 on the same dataset in per cent, or None if it has none."""
    table = published("ensembles_table2")
    dataset = _paper_dataset(seed_group)
    return float(table["rank1"][table["dataset"] == dataset].max()) if dataset else None


def table5(plan: Plan) -> Table:
    """The paper's Table 5: each model's size and training speed, ours beside the published."""
    printed = {row["model"]: row for row in rows_of(published("ensembles_table5"))}
    rows, measured = [], set()
    notes = [
        "Sizes are MiB of float32. The paper has 100 classes, a 133×190 canvas, batches of 25 "
        "and a GTX 1080."
    ]
    for job in plan.stage("timing"):
        timing = job.settings["timing"]
        for ours in rows_of(pd.read_csv(job.path / "timing.csv")):
            measured.add(ours["model"])
            ours["batch_size"] = timing.batch_size
            rows.append(_size_row(ours["model"], ours, printed.get(ours["model"])))
        notes.append(
            f"Ours: {timing.classes} classes, {timing.canvas[0]}×{timing.canvas[1]}, on "
            f"{read_json(job.path / 'job.json')['hardware']}. The time is the median training step "
            f"of {timing.batches}."
        )
    rows += [_size_row(model, None, printed[model]) for model in printed if model not in measured]
    return Table(
        "ensembles_table5", "Size and speed (Alshazly et al. 2019, Table 5)", rows, 1, notes
    )


def _paper_dataset(seed_group: SeedGroup) -> str | None:
    return ensembles_dataset(
        seed_group.config, seed_group.first.dataset, seed_group.first.condition
    )


def _row(
    dataset: str, method: str, model: str, seed_group: SeedGroup | None, is_published: bool = False
) -> dict[str, str]:
    row = {"Dataset": dataset, "Method": method, "Model": model}
    row["Seeds"] = str(len(seed_group.results)) if seed_group else ""
    for metric, heading in _METRICS.items():
        row[heading] = NOT_RUN
        if seed_group:
            row |= our_cells(heading, seed_group, is_published, metric)
        row[f"{heading} published"] = ""
    if seed_group and seed_group.first.protocol != Split().protocol:
        row["Method"] += f" ({seed_group.first.protocol})"
    return row


def _published_cells(figures: dict[str, Any] | None) -> dict[str, str]:
    return {
        f"{heading} published": f"{figures[metric]:.2f}"
        for metric, heading in _METRICS.items()
        if figures and pd.notna(figures.get(metric))
    }


def _notes(seed_group: SeedGroup, model: str, place: PaperRow | None) -> list[str]:
    notes = []
    members = seed_group.first.members
    if place is None:
        listed = ", ".join(seed_group.config.title(member.model) for member in members)
        return [f"{model} is the mean posterior of {listed}."] if len(members) > 1 else []
    for use in seed_group.uses:
        notes += departures(use, ensembles_recipe(use.recipe.strategy, place[0]), VGG_CANVAS)
    experiment = seed_group.config.experiments[seed_group.first.experiment]
    if isinstance(experiment, Identification) and experiment.split != Split():
        notes.append("another split")
    differences = "; ".join(dict.fromkeys(notes))
    where = f"{seed_group.first.recipe} on {seed_group.title}"
    return [f"{where} differs from the paper: {differences}."] if notes else []


def _size_row(
    model: str, ours: dict[str, Any] | None, printed: dict[str, Any] | None
) -> dict[str, str]:
    row = {"Model": model_title(model)}
    for heading, key, form in (
        ("Size", "mebibytes", ".2f"),
        ("Parameters", "parameters", ","),
        ("Features", "features", ""),
        ("Seconds a batch", "seconds_per_batch", ".3g"),
        ("Batch", "batch_size", ""),
    ):
        row[heading] = format(ours[key], form) if ours else NOT_RUN
        row[f"{heading} published"] = format(printed[key], form) if printed else ""
    return row
