"""Rows of small images with captions."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

PER_ROW = 12
_CAPTION_WIDTH = 14  # letters that fit above an image
_WIDTH, _MARGIN, _ROW = 9.6, 0.45, 1.33  # inches
_UPRIGHT: dict[str, Any] = {"rotation": 90, "ha": "center", "va": "center", "fontsize": 7.5}
GREEN, RED = "#39ff14", "#ff2020"


def sheet(title: str, headings: Sequence[str]) -> tuple[Figure, list[list[Axes]]]:
    """An empty figure with a row of plots for each heading."""
    # Laid out here, since finding a layout for so many plots takes longer than drawing them.
    lines = textwrap.wrap(title, 120)
    rows, top = _ROW * len(headings), 0.1 + 0.17 * len(lines)
    figure = Figure((_WIDTH, rows + top))
    figure.suptitle("\n".join(lines), y=1 - 0.06 / (rows + top), fontweight="bold")
    step, grid = (_WIDTH - _MARGIN) / PER_ROW, []
    for number, heading in enumerate(headings):
        bottom, height = (rows - _ROW * (number + 1) + 0.04) / (rows + top), 1.02 / (rows + top)
        lefts = (_MARGIN + step * np.arange(PER_ROW)) / _WIDTH
        grid.append([figure.add_axes((x, bottom, 0.94 * step / _WIDTH, height)) for x in lefts])
        label = textwrap.fill(heading, 17)
        figure.text(_MARGIN / 2 / _WIDTH, bottom + height / 2, label, **_UPRIGHT)
    for plot in figure.axes:
        plot.set_axis_off()
    return figure, grid


def show(plot: Axes, pixels: NDArray[Any], caption: str) -> None:
    """Draw an image with a caption of at most two lines."""
    plot.imshow(pixels)
    lines = textwrap.wrap(caption, _CAPTION_WIDTH, max_lines=2, placeholder="…")
    plot.set_title("\n".join(lines), fontsize=6.5, pad=2, y=1)


def say_none(plot: Axes) -> None:
    """Mark a plot that has no image to show."""
    plot.text(0.5, 0.5, "none", ha="center", transform=plot.transAxes)


def draw_outline(plot: Axes, mask: NDArray[np.uint8] | None) -> None:
    """Draw a mask's edge over an image."""
    if mask is not None and mask.any() and not mask.all() and min(mask.shape) > 1:
        plot.contour(mask, [0.5], colors=GREEN, linewidths=0.8, linestyles="-")


def draw_box(plot: Axes, edges: Sequence[float], colour: str) -> None:
    """Draw a box over an image. Its edges are left, top, right and bottom, in pixels."""
    left, top, right, bottom = edges
    corner = left - 0.5, top - 0.5  # a pixel's centre lies on whole numbers
    plot.add_patch(Rectangle(corner, right - left, bottom - top, fill=False, color=colour))


def at_random(table: pd.DataFrame) -> pd.DataFrame:
    """As many of a table's rows as fill one row of a sheet. The choice is always the same."""
    return table.sample(min(PER_ROW, len(table)), random_state=0)
