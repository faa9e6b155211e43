"""Figures of images: Grad-CAM panels, and a contact sheet for each stage."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps

from auricle.data.image_set import ImageSet, rows_of
from auricle.plan import Plan
from auricle.plan.typed_jobs import GradCamJob, StepJob, ToolJob
from auricle.report.figures.figure import Chart
from auricle.report.figures.sheets import (
    GREEN,
    PER_ROW,
    at_random,
    draw_box,
    draw_outline,
    say_none,
    sheet,
    show,
)
from auricle.report.names import file_name, set_title
from auricle.report.tables.data import stage_title
from auricle.studies.divergence import has_diverged
from auricle.tools.ears.boxes import EDGES

_KINDS = {"right": "Right", "wrong": "Wrong", "peripheral": "Right, from the periphery"}


def gradcam_charts(plan: Plan) -> Iterator[Chart]:
    """A sheet of Grad-CAM heat maps for each model that `gradcam` names."""
    for job in plan.of_type(GradCamJob):
        dataset, condition, member = job.dataset, job.condition, job.member
        title = f"{set_title(plan.config, dataset, condition)}: {plan.config.title(member.model)}"
        examples = ImageSet(job.path)
        figure, grid = sheet(f"{title} ({member.recipe})", list(_KINDS.values()))
        for plots, kind in zip(grid, _KINDS, strict=True):
            rows = rows_of(examples.manifest[examples.manifest["kind"] == kind])
            if not rows:
                say_none(plots[0])
            for start, row in zip(range(0, PER_ROW, 3), rows, strict=False):
                image, heat = (
                    examples[row["id"]][..., :3] / 255,
                    examples[row["id"]][..., 3] / 255,
                )
                overlay = (image + colormaps["turbo"](heat)[..., :3]) / 2
                show(plots[start], image, f"subject {row['subject']}")
                show(plots[start + 1], overlay, f"answer {row['answer']}")
                show(plots[start + 2], np.dstack([heat] * 3), "heat")
        caption = (
            f"Grad-CAM for the model's answer (Tables 3 and 4 of the ensembles paper). {title}. "
            "The last row has the right answers with most heat near the edges. For a linear probe, "
            "gradients are not averaged over places (HiResCAM)."
        )
        name = file_name("gradcam", dataset, condition, member.model, member.recipe, job.key[:6])
        shown = [c for c in plan.results if job.input("fitted") in c.job.inputs("members")]
        if has_diverged(job.parents_as("fitted")[0]):
            caption = f"This training has diverged. {caption}"
        yield Chart(name, caption, figure, shown[0].experiment if shown else "", dataset)


def contact_sheets(plan: Plan) -> Iterator[Chart]:
    """A sheet of sample images for each dataset, tool and step."""
    for job in plan.stage("clean"):
        images, title = ImageSet(job.path), set_title(plan.config, job.name)
        figure, (plots,) = sheet(title, ["At random"])
        for plot, row in zip(plots, rows_of(at_random(images.manifest)), strict=False):
            show(plot, images[row["id"]], row["subject"])
        yield Chart(
            file_name("sheet", job.name),
            f"Images of {title}, by subject.",
            figure,
            dataset=job.name,
            is_for_papers=False,
        )
    # Restored images and the benchmark have figures of their own, which show the boxes too.
    for job in plan.stage("join"):
        if isinstance(job, ToolJob) and job.tool.finds != "accessory boxes":
            yield _stage_sheet(job, stage_title(plan, job))
        elif isinstance(job, StepJob) and job.step.sheet == "before_after":
            yield _before_and_after(job, stage_title(plan, job))
        elif isinstance(job, StepJob) and job.step.sheet == "annotations" and not job.reference:
            yield _stage_sheet(job, stage_title(plan, job))


def _before_and_after(job: StepJob, title: str) -> Chart:
    sets = ImageSet(job.source.path), ImageSet(job.path)
    figure, grid = sheet(title, ["Before", "After"])
    for plots, images in zip(grid, sets, strict=True):
        for plot, row in zip(plots, rows_of(at_random(sets[1].manifest)), strict=False):
            show(plot, images[row["id"]], row["step_status"] if images is sets[1] else "")
    return Chart(
        file_name("sheet", job.name, job.key[:6]),
        f"{title}, at random.",
        figure,
        dataset=job.dataset,
        is_for_papers=False,
    )


def _stage_sheet(job: StepJob | ToolJob, title: str) -> Chart:
    is_step = isinstance(job, StepJob)
    found = ImageSet(job.parents_as("shards")[0].input("annotations") if is_step else job.path)
    images = ImageSet(job.path if is_step else job.source.path)
    attributes = found.manifest
    if "step_angle" in images.manifest and is_step:
        attributes = attributes.assign(angle=images.manifest["step_angle"])
    doubtful = attributes.assign(ok=attributes["status"] == "ok").sort_values(["ok", "confidence"])
    if "area" in attributes:  # accessories, which are doubtful near the threshold
        doubtful = attributes.sort_values("confidence", key=lambda values: (values - 0.5).abs())
    figure, grid = sheet(title, ["At random", "Least confident"])
    for plots, chosen in zip(grid, (at_random(attributes), doubtful), strict=True):
        for plot, row in zip(plots, rows_of(chosen.head(PER_ROW)), strict=False):
            show(plot, images[row["id"]], _caption(row))
            if not is_step:
                draw_outline(plot, found.pixels_or_none(row["id"]))
            if not is_step and pd.notna(row.get("left")):
                draw_box(plot, [row[edge] for edge in EDGES], GREEN)
    caption = f"{title}. Each image has the tool's confidence above it."
    name = file_name("sheet", job.name, job.key[:6])
    return Chart(name, caption, figure, dataset=job.dataset, is_for_papers=False)


def _caption(row: dict[str, Any]) -> str:
    if row["status"] not in ("ok", "found", "nothing_found"):
        return row["status"].removesuffix("_mask").replace("_", " ")
    turn = f"{row['angle']:+.0f}°" if row.get("angle") else ""
    confidence = "known" if row.get("source") == "known" else f"{row['confidence']:.2f}"
    return " ".join(filter(None, [row.get("side"), turn, confidence]))
