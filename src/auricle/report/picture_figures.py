"""Figures of pictures: Grad-CAM panels, and a contact sheet for each stage."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from auricle.config import Plan
from auricle.config.jobs import Job
from auricle.data.image_set import ImageSet, rows_of
from auricle.report.data_tables import source_of, stage_title
from auricle.report.figure import Chart
from auricle.report.names import file_name, model_title, set_title

_PER_ROW = 12
_OUTLINE = "#39ff14"
_KINDS = {"right": "Right", "wrong": "Wrong", "peripheral": "Right, from the periphery"}


def gradcam_charts(plan: Plan) -> Iterator[Chart]:
    for job in plan.stage("gradcam"):
        dataset, condition, member = (
            job.context[key] for key in ("dataset", "condition", "member")
        )
        title = f"{set_title(plan.config, dataset, condition)}: {model_title(member.model)}"
        examples = ImageSet(job.path)
        figure, grid = _sheet(f"{title} ({member.recipe})", list(_KINDS.values()))
        for plots, kind in zip(grid, _KINDS, strict=True):
            rows = rows_of(examples.manifest[examples.manifest["kind"] == kind])
            if not rows:
                plots[0].text(0.5, 0.5, "none", ha="center", transform=plots[0].transAxes)
            for start, row in zip(range(0, _PER_ROW, 3), rows, strict=False):
                picture, heat = (
                    examples[row["id"]][..., :3] / 255,
                    examples[row["id"]][..., 3] / 255,
                )
                overlay = (picture + colormaps["turbo"](heat)[..., :3]) / 2
                _show(plots[start], picture, f"subject {row['subject']}")
                _show(plots[start + 1], overlay, f"answer {row['answer']}")
                _show(plots[start + 2], np.dstack([heat] * 3), "heat")
        caption = (
            f"Grad-CAM for the model's answer (Tables 3 and 4 of the ensembles paper). {title}. "
            "The last row has the right answers with most heat near the edges. For a probe, "
            "gradients are not averaged over places (HiResCAM)."
        )
        yield Chart(
            file_name("gradcam", dataset, condition, member.model, member.recipe), caption, figure
        )


def contact_sheets(plan: Plan) -> Iterator[Chart]:
    for job in plan.stage("clean"):
        images, title = ImageSet(job.path), set_title(plan.config, job.context["dataset"])
        figure, (plots,) = _sheet(title, ["At random"])
        for plot, row in zip(plots, rows_of(_at_random(images.manifest)), strict=False):
            _show(plot, images[row["id"]], row["subject"])
        yield Chart(file_name("sheet", job.name), f"Pictures of {title}, by subject.", figure)
    for job in plan.stage("join"):
        yield _stage_sheet(job, stage_title(plan, job))


def _stage_sheet(job: Job, title: str) -> Chart:
    is_step = "step" in job.context
    found = ImageSet(job.parents_as("shards")[0].input("annotations") if is_step else job.path)
    pictures = ImageSet(job.path if is_step else source_of(job).path)
    facts = found.manifest
    if is_step:
        facts = facts.assign(angle=pictures.manifest["step_angle"])
    doubtful = facts.assign(ok=facts["status"] == "ok").sort_values(["ok", "confidence"])
    figure, grid = _sheet(title, ["At random", "Least confident"])
    for plots, chosen in zip(grid, (_at_random(facts), doubtful), strict=True):
        for plot, row in zip(plots, rows_of(chosen.head(_PER_ROW)), strict=False):
            _show(plot, pictures[row["id"]], _caption(row))
            if not is_step:
                _outline(plot, row, found.pixels_or_none(row["id"]))
    caption = f"{title}. Each picture has the tool's confidence above it."
    return Chart(file_name("sheet", job.name, job.key[:6]), caption, figure)


def _caption(row: dict[str, Any]) -> str:
    if row["status"] != "ok":
        return row["status"].removesuffix("_mask").replace("_", " ")
    turn = f"{row['angle']:+.0f}°" if row.get("angle") else ""
    confidence = "known" if row.get("source") == "known" else f"{row['confidence']:.2f}"
    return " ".join(filter(None, [row.get("side"), turn, confidence]))


def _outline(plot: Axes, row: dict[str, Any], mask: NDArray[np.uint8] | None) -> None:
    if mask is not None and mask.any() and min(mask.shape) > 1:
        plot.contour(mask, [0.5], colors=_OUTLINE, linewidths=0.8, linestyles="-")
    if pd.notna(row.get("left")):
        size = row["right"] - row["left"], row["bottom"] - row["top"]
        plot.add_patch(Rectangle((row["left"], row["top"]), *size, fill=False, color=_OUTLINE))


def _at_random(table: pd.DataFrame) -> pd.DataFrame:
    return table.sample(min(_PER_ROW, len(table)), random_state=0)


def _sheet(title: str, headings: Sequence[str]) -> tuple[Figure, list[list[Axes]]]:
    figure = Figure((11.5, 1.55 * len(headings) + 0.35), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    grid = figure.subplots(len(headings), _PER_ROW, squeeze=False)
    for plots, heading in zip(grid, headings, strict=True):
        for plot in plots:
            plot.set(xticks=[], yticks=[], frame_on=False)
        plots[0].set_ylabel(heading.replace(", ", ",\n"))
    return figure, grid.tolist()


def _show(plot: Axes, pixels: NDArray[Any], caption: str) -> None:
    plot.imshow(pixels)
    plot.set_title(caption[:20], fontsize=7.5, pad=2)
