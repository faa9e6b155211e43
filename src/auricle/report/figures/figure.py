"""A figure with its caption, and the look that all figures share."""

import math
import re
import textwrap
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from cycler import cycler
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from auricle.data.spreadsheets import write_csv

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
MARKERS = "osD^vP*X<>"  # so that nothing is told by its colour alone
COLUMN, PAGE = 3.4, 7.0  # the widths of a two-column paper, in inches
DPI = 200
STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.titlesize": 9,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.2,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 7,
    "text.parse_math": False,  # users' names may hold dollar signs
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":", "-."]) * cycler(color=COLOURS),
}


@dataclass(frozen=True)
class Chart:
    """A figure with its caption. It is written as a PDF and a PNG."""

    name: str  # of its files
    caption: str
    figure: Figure
    experiment: str = ""  # that it belongs to, if any
    dataset: str = ""  # whose images it shows, if any
    points: pd.DataFrame | None = None  # of its curves, which are written as CSV
    is_for_papers: bool = True

    def write(self, folder: Path) -> Path:
        """The PDF is for a paper, whose caption takes the place of the title."""
        with warnings.catch_warnings():
            # A letter of a subject's name that the font lacks shows as a box, which says as much.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            png, figure = folder / f"{self.name}.png", self.figure
            figure.savefig(png, dpi=DPI, pil_kwargs={"compress_level": 3})
            title = figure.suptitle("")
            title.set_in_layout(False)
            # Publishers ask for TrueType, which takes longer to embed than a sheet takes to draw.
            with rc_context({"pdf.fonttype": 42 if self.is_for_papers else 3}):
                figure.savefig(png.with_suffix(".pdf"), dpi=DPI, metadata={"CreationDate": None})
        if self.points is not None:
            write_csv(self.points, png.with_suffix(".csv"))
        return png


def panels(
    count: int,
    title: str,
    size: float | tuple[float, float] = 2.4,
    columns: int = 3,
    square: bool = True,
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` plots, each `size` inches high. One plot is a column wide, and several
    are a page wide. A pair gives each plot's width and height instead. Four lie in a `square`."""
    columns = 2 if count == 4 and square else min(count, columns)
    rows = math.ceil(count / columns)
    usual = COLUMN if count == 1 else PAGE / columns
    width, height = size if isinstance(size, tuple) else (usual, size)
    lines = textwrap.wrap(title, round(12.5 * width * columns))
    figure = Figure((width * columns, height * rows + 0.17 * len(lines)), layout="constrained")
    figure.suptitle("\n".join(lines), fontweight="bold")
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def add_legend(figure: Figure, *plots: Axes) -> None:
    """Put these plots' labels under a figure, in as many columns as fit, and make room for them."""
    width, height = figure.get_size_inches()
    # matplotlib's own list would leave out a name that starts with an underscore.
    drawn: list[Any] = [each for p in plots for each in [*p.lines, *p.patches, *p.containers]]
    named = [
        each
        for each in drawn
        if not re.match("_child|_nolegend|_container|$", str(each.get_label() or ""))
    ]
    labels = [textwrap.fill(str(each.get_label()), round(14 * width)) for each in named]
    longest = max((len(line) for label in labels for line in label.splitlines()), default=1)
    columns = max(1, min(len(labels), int(width / (0.058 * longest + 0.55))))
    lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_size_inches(width, height + 0.15 * math.ceil(lines / columns))
    figure.legend(named, labels, loc="outside lower center", ncols=columns)
