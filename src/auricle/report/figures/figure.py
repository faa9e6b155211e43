"""A figure with its caption, and the look that all figures share."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path

from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

STYLE = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,  # users' names may hold dollar signs
    "pdf.fonttype": 42,
    # Okabe and Ito's colours, which stay apart for colour-blind readers.
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":", "-."])
    * cycler(color=["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]),
}


@dataclass(frozen=True)
class Chart:
    """A figure with its caption. It is written as a PDF and a PNG."""

    name: str  # of its files
    caption: str
    figure: Figure

    def write(self, folder: Path) -> Path:
        with warnings.catch_warnings():
            # A letter of a subject's name that the font lacks shows as a box, which says as much.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            self.figure.savefig(folder / f"{self.name}.pdf", metadata={"CreationDate": None})
            self.figure.savefig(png := folder / f"{self.name}.png", dpi=130)
        return png


def panels(
    count: int, title: str, size: tuple[float, float] = (4.0, 3.1), columns: int = 3
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` plots, each of `size` inches."""
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    figure = Figure((max(size[0] * columns, 5.5), size[1] * rows + 0.3), layout="constrained")
    figure.suptitle(title, fontweight="bold", wrap=True)
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]
