"""The image strips of the de-occlusion paper: Figures 1, 3 and 4."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from auricle.config.conditions import Restore
from auricle.data.image_set import ImageSet
from auricle.plan import Plan
from auricle.plan.jobs import Job
from auricle.plan.typed_jobs import StepJob
from auricle.report.figures.figure import Chart
from auricle.report.figures.sheets import (
    GREEN,
    PER_ROW,
    RED,
    at_random,
    draw_box,
    say_none,
    sheet,
    show,
)
from auricle.report.names import file_name, set_title, step_title
from auricle.report.tables.data import stage_title
from auricle.steps.restoring import CHANGED
from auricle.tools.accessories.annotations import boxes_of
from auricle.tools.interface import annotations_by_id

_HEADINGS = [
    "Figure 1, at random",
    "Figure 3, each stage",
    "Figure 4, largest masks",
    "Figure 4, least confident",
]


def restoration_strips(plan: Plan) -> Iterator[Chart]:
    """A sheet of images before and after inpainting, for each restoring step."""
    for job in plan.of_type(StepJob, "join"):
        if isinstance(step := job.step, Restore) and not job.reference:
            title = f"{stage_title(plan, job)}, by {step_title(step)}"
            figure, grid = sheet(title, _HEADINGS)
            _fill_strips(job, grid)
            caption = (
                f"{title}, before and after. The paper picked its failures by eye; here the "
                "largest and the least confident masks stand in for them."
            )
            yield Chart(
                file_name("restored", job.name, job.key[:6]), caption, figure, dataset=job.dataset
            )


def occlusion_sheets(plan: Plan) -> Iterator[Chart]:
    """The same few ears in each of the benchmark's variants, with predicted masks."""
    variants: dict[tuple[str, str], dict[str, Job]] = {}
    for trial in plan.occlusion_results:
        if trial.masks != "true":
            key = trial.result.experiment, trial.result.dataset
            variants.setdefault(key, {})[trial.result.condition] = trial.images
    for (experiment, dataset), sets in variants.items():
        title = f"{experiment}: {set_title(plan.config, dataset)}"
        figure, grid = sheet(title, list(sets))
        for plots, job in zip(grid, sets.values(), strict=True):
            images = ImageSet(job.path)
            for plot, image_id in zip(plots, at_random(images.manifest)["id"], strict=False):
                show(plot, images[image_id], "")
        caption = f"The occlusion benchmark's images, restored with predicted masks. {title}."
        yield Chart(
            file_name("occlusion", experiment, dataset), caption, figure, experiment, dataset
        )


def _fill_strips(job: StepJob, grid: list[list[Axes]]) -> None:
    before, after = ImageSet(job.source.path), ImageSet(job.path)
    masks = ImageSet(job.parents_as("shards")[0].input("annotations"))
    found = annotations_by_id(masks)
    restored = masks.manifest[masks.manifest["id"].isin(_restored_ids(after.manifest))]
    picks = at_random(restored), at_random(restored)[::-1]
    doubts = restored.sort_values("area", ascending=False), restored.sort_values("confidence")
    for number, (plots, chosen) in enumerate(zip(grid, [*picks, *doubts], strict=True)):
        if chosen.empty:
            say_none(plots[0])
        width = 4 if number == 1 else 2
        for start, image_id in zip(range(0, PER_ROW, width), chosen["id"], strict=False):
            pixels, (attributes, mask) = before[image_id], found(image_id)
            show(plots[start], pixels, "before")
            show(
                plots[start + width - 1], after[image_id], f"after, {attributes['confidence']:.2f}"
            )
            if width == 4 and mask is not None:
                boxes = boxes_of(attributes)[:, :4] * np.tile(pixels.shape[1::-1], 2)
                show(plots[start + 1], pixels, "boxes" if len(boxes) else "no detector")
                for edges in boxes:
                    draw_box(plots[start + 1], edges, RED)
                tinted = np.where(mask[..., None], (pixels / 255 + to_rgb(GREEN)) / 2, pixels / 255)
                show(plots[start + 2], tinted, "mask")


def _restored_ids(manifest: pd.DataFrame) -> pd.Series:
    return manifest["id"][manifest["step_restoration"].isin(CHANGED)]
