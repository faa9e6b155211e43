"""The de-occlusion paper: its Table I for any conditions, and the gains that follow from it."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from auricle.config import Config
from auricle.config.accessory_tools import DetectAndSegment, ZeroShot
from auricle.config.conditions import Align, Blank, OwnStep, Restore
from auricle.config.model_names import parse_vit
from auricle.data.image_set import rows_of
from auricle.report.names import set_title, step_title
from auricle.report.papers import overlap
from auricle.report.papers.overlap import data_departures, dataset_column, setting_departures
from auricle.report.papers.published import our_cells, published
from auricle.report.seed_groups import SeedGroup, grouped, with_figures
from auricle.report.table import NOT_RUN, Table

_CLOSE = 0.03  # as Table I's caption says; its printed colours follow 2.5%

_DATASETS = {name: overlap.DATASETS[name] for name in ("awe", "opib", "wput", "earvn")}
_PUBLISHED_MASKER = "Grounding DINO and yolo"


def table1(config: Config, seed_groups: list[SeedGroup]) -> Table:
    """The paper's Table I: AUCs with and without inpainting, ours beside the published ones."""
    printed = {
        (row["model"], row["input"], row["dataset"]): row for row in rows_of(published_cells())
    }
    rows: list[dict[str, str]] = []
    colours: dict[tuple[int, str], str] = {}
    notes = [
        "AUC under the protocol by subject, as mean ± standard deviation over seeds. Green is "
        "above the baseline, and orange within 3% below it, as the paper's caption says; its "
        "printed colours follow 2.5%. Its baseline equals the overlap paper's figures."
    ]

    def add(
        model: str, label: str, role: str | None, ours: dict[str, tuple[str, str | None]]
    ) -> None:
        row = {"Model": config.title(model), "Input": label}
        for dataset, title in _DATASETS.items():
            ours.setdefault(title, (NOT_RUN, None))
            ours[title] = ours.pop(title)
            if (clean := f"{title} without near-duplicates") in ours:
                ours[clean] = ours.pop(clean)
            if figure := printed.get((model, role, dataset)):
                base = printed[model, "baseline", dataset]["auc"]
                shade = colour(figure["auc"], base) if role == "inpainted" else None
                ours[f"{title} published"] = f"{figure['auc']:.4f} ± {figure['spread']:.4f}", shade
            else:
                ours[f"{title} published"] = "", None
        colours.update({(len(rows), name): shade for name, (_, shade) in ours.items() if shade})
        rows.append(row | {name: text for name, (text, _) in ours.items()})

    ran = set()
    for run, baseline in restoring_runs(config, seed_groups):
        for alike in chain.from_iterable(
            grouped(each, "condition") for each in grouped(run, "model")
        ):
            model, condition = alike[0].first.model, alike[0].first.condition
            ours: dict[str, tuple[str, str | None]] = {}
            for each in alike:
                auc, base = each.mean("auc"), _auc(run, model, baseline, each.first.dataset)
                shade = colour(auc, base) if auc and base and condition != baseline else None
                column, place = dataset_column(each, ours), overlap.paper_dataset(each)
                is_published = (model, role_of(config, condition), place) in printed
                cells = our_cells(
                    column, each, is_published and column in _DATASETS.values(), "auc"
                )
                # The colour goes with the clean figure, from which it is computed.
                *unshaded, clean = cells
                ours |= {name: (cells[name], None) for name in unshaded}
                ours[clean] = cells[clean], shade
            label = _label(config, alike[0]) + (" (baseline)" if condition == baseline else "")
            add(model, label, role := role_of(config, condition), ours)
            ran.add((model, role))
        notes += [note for note in _differences(config, run) if note not in notes]
    for model, role in dict.fromkeys(key[:2] for key in printed):
        if (model, role) not in ran:
            add(model, role, role, {})
    title = "Verification with and without inpainting (the de-occlusion paper, Table I)"
    return Table("deocclusion_table1", title, rows, 2, notes, colours)


def gains_table(config: Config, seed_groups: list[SeedGroup]) -> Table:
    """How often and by how much inpainting beats the baseline, for us and as published."""
    sources = {}
    for run, baseline in restoring_runs(config, with_figures(seed_groups)):
        cells = pd.DataFrame(
            [
                (
                    s.first.model,
                    s.first.condition,
                    set_title(config, s.first.dataset),
                    s.mean("auc"),
                )
                for s in run
            ],
            columns=["model", "input", "dataset", "auc"],
        )
        for each, *_ in grouped(run, "condition"):
            if restores(config, each.first.condition) and each.first.condition != baseline:
                sources[f"{_label(config, each)} against {baseline}"] = gains(
                    cells, each.first.condition, baseline
                )
    sources["published"] = gains(published_cells(), "inpainted", "baseline")
    rows = [
        {
            "Run": source,
            "Dataset": _DATASETS.get(row["dataset"], row["dataset"]),
            "Wins": f"{row['wins']} of {row['cells']}",
            "Mean gain in AUC": f"{row['mean_gain']:+.4f}",
        }
        for source, table in sources.items()
        for row in rows_of(table)
    ]
    return Table("deocclusion_effect", "Does inpainting help?", rows, 2)


def restoring_runs(
    config: Config, seed_groups: list[SeedGroup]
) -> Iterator[tuple[list[SeedGroup], str]]:
    """Results that differ only in model, test set and condition, with their baseline: what the
    first restoring condition starts from, or else the first condition."""
    by_subject = [each for each in seed_groups if each.first.protocol == "subject"]
    by_subject = [each for each in by_subject if not each.first.mixes_conditions]
    for experiment in grouped(by_subject, "experiment", "recipe"):
        is_matched = all(s.first.condition == s.first.train_condition for s in experiment)
        for run in [experiment] if is_matched else grouped(experiment, "train_condition"):
            names = list(dict.fromkeys(each.first.condition for each in run))
            steps = (config.conditions.get(name) for name in names)
            sources = [s.source for s in steps if isinstance(s, Restore) and s.source in names]
            if len(names) > 1 and any(restores(config, name) for name in names):
                yield run, (sources or names)[0]


def restores(config: Config, condition: str) -> bool:
    """Whether a condition has an inpainter: one of ours, or a user's step that gets accessories."""
    steps = config.steps(condition)
    tools = (config.tool(name) for step in steps if isinstance(step, OwnStep) for name in step.mask)
    return any(isinstance(s, Restore) for s in steps) or any(t.meets("accessories") for t in tools)


def _auc(run: list[SeedGroup], model: str, condition: str, dataset: str) -> float | None:
    found = (
        s
        for s in run
        if (s.first.model, s.first.condition, s.first.dataset) == (model, condition, dataset)
    )
    return next((each.mean("auc") for each in found), None)


def _label(config: Config, seed_group: SeedGroup) -> str:
    result, step = seed_group.first, config.conditions.get(seed_group.first.condition)
    label = f"{result.experiment}: {result.recipe_title}, {result.condition}"
    label += f" by {step_title(step)}" if isinstance(step, Restore) else ""
    return label + seed_group.trained_note


def role_of(config: Config, condition: str) -> str | None:
    """Which of the paper's two inputs a condition stands for, if either."""
    steps = config.steps(condition)[::-1]
    if steps and isinstance(steps[0], Align):
        return "baseline"
    follows_alignment = len(steps) > 1 and isinstance(steps[1], Align)
    is_plain = follows_alignment and isinstance(steps[0], Restore) and steps[0].gate is None
    return "inpainted" if is_plain and not isinstance(steps[0], Blank) else None


def _differences(config: Config, run: list[SeedGroup]) -> list[str]:
    found = [
        note
        for each in run
        for note in (setting_departures if parse_vit(each.first.model) else data_departures)(each)
    ]
    for each in run:
        step = config.conditions.get(each.first.condition)
        if isinstance(step, Restore) and (masker := _masker(config, step)) != _PUBLISHED_MASKER:
            found.append(f"the masks of {each.first.condition} are by {masker}")
    listed = "; ".join(dict.fromkeys(found))
    return [f"{run[0].first.experiment} differs from the paper: {listed}."] if found else []


def _masker(config: Config, step: Restore) -> str:
    """The tool's kind, or for a chain its detectors."""
    tool = config.tool(step.mask)
    if not isinstance(tool, DetectAndSegment):
        return tool.kind
    detectors = map(config.tool, tool.detectors)
    names = (each.weights if isinstance(each, ZeroShot) else each.kind for each in detectors)
    return " and ".join(sorted("Grounding DINO" if "grounding-dino" in n else n for n in names))


def colour(auc: float, baseline: float) -> str | None:
    """A figure's colour in Table I: green above the baseline, orange at most 3% below it."""
    if auc > baseline:
        return "green"
    return "orange" if auc >= baseline * (1 - _CLOSE) else None


def published_cells() -> pd.DataFrame:
    """Table I with the columns model, input, dataset, auc and spread."""
    table = published("deocclusion_table1")
    patch = table["patch"].astype(str)
    return table.assign(model="vit_" + table["size"].str.lower() + "_p" + patch + "_s" + patch)


def gains(cells: pd.DataFrame, treated: str, baseline: str) -> pd.DataFrame:
    """For each dataset and for all, the count of `cells`, the `wins` and the `mean_gain`."""
    aucs = cells.pivot(index=["dataset", "model"], columns="input", values="auc")
    gain = (aucs[treated] - aucs[baseline]).dropna()
    groups = {str(dataset): each for dataset, each in gain.groupby("dataset")}
    groups |= {"all": gain} if len(groups) > 1 else {}
    rows = [(name, len(each), (each > 0).sum(), each.mean()) for name, each in groups.items()]
    return pd.DataFrame(rows, columns=["dataset", "cells", "wins", "mean_gain"])
