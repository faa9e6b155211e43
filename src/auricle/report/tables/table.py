"""A table, and its forms as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path

import pandas as pd

from auricle.data.spreadsheets import write_csv
from auricle.report.tables.latex import as_latex

NOT_RUN = "not run"
NOT_MEASURABLE = "not measurable"
LATEX_PACKAGES = "booktabs,colortbl,graphicx,longtable"

_ROWS_ON_A_PAGE = 45
_RGB = {"green": "0.78,0.93,0.78", "orange": "1,0.87,0.68"}
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


@dataclass(frozen=True)
class Table:
    """A table of text with its title and notes, written as CSV, Markdown and LaTeX."""

    name: str  # of its files
    title: str
    rows: list[dict[str, str]]
    labels: int  # how many of the first columns are words rather than numbers
    notes: list[str] = field(default_factory=list)
    colours: dict[tuple[int, str], str] = field(default_factory=dict)  # by row number and column
    folded: bool = False  # on the page, until it is clicked

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @property
    def coloured_cells(self) -> list[list[tuple[str, str | None]]]:
        columns = self.columns
        return [
            [(row.get(column, ""), self.colours.get((number, column))) for column in columns]
            for number, row in enumerate(self.rows)
        ]

    @property
    def cells(self) -> list[list[str]]:
        """With colours in words, for the forms that have none."""
        return [
            [f"{text} ({colour})" if colour else text for text, colour in row]
            for row in self.coloured_cells
        ]

    def write(self, folder: Path) -> None:
        write_csv(pd.DataFrame(self.cells, columns=self.columns), folder / f"{self.name}.csv")
        (folder / f"{self.name}.md").write_text(self.markdown(), encoding="utf-8")
        (folder / f"{self.name}.tex").write_text(self.latex(), encoding="utf-8")

    def markdown(self) -> str:
        rule = ["---" if n < self.labels else "---:" for n in range(len(self.columns))]
        header, *body = ([*map(_markdown, row)] for row in [self.columns, *self.cells])
        grid = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])
        return (
            "\n\n".join([f"**{_markdown(self.title)}**", grid, *map(_markdown, self.notes)]) + "\n"
        )

    def latex(self) -> str:
        header = " & ".join(map(as_latex, self.columns)) + r" \\"
        body = [" & ".join(starmap(_latex_cell, row)) + r" \\" for row in self.coloured_cells]
        alignment = "l" * self.labels + "r" * (len(self.columns) - self.labels)
        caption = rf"\caption{{{as_latex(self.title)}}}"
        notes = [rf"\par\noindent {as_latex(note)}" for note in self.notes]
        top = [r"\toprule", header, r"\midrule"]
        if len(body) > _ROWS_ON_A_PAGE:
            lines = [r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}"]
            lines += [rf"\begin{{longtable}}{{{alignment}}}", caption + r" \\", *top]
            lines += [
                r"\endfirsthead",
                *top,
                r"\endhead",
                *body,
                r"\bottomrule",
                r"\end{longtable}",
            ]
            lines += [*notes, r"\par\endgroup"]
        else:
            lines = [r"\begin{table}[!htbp]\scriptsize", caption, r"\begin{center}"]
            lines += [_SHRINK_TO_FIT + "{%", rf"\begin{{tabular}}{{{alignment}}}"]
            lines += [*top, *body, r"\bottomrule", r"\end{tabular}}"]
            lines += [r"\end{center}", *notes, r"\end{table}"]
        return "\n".join([rf"% Needs \usepackage{{{LATEX_PACKAGES}}}", *lines, ""])


def latex_document(tables: list[Table], folder: str) -> str:
    """A LaTeX document that includes each table's file from `folder`."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[landscape,margin=15mm]{geometry}",
        rf"\usepackage{{{LATEX_PACKAGES},caption}}",
        r"\captionsetup{labelformat=empty}",
        r"\begin{document}",
        *(rf"\input{{{folder}/{table.name}}}\clearpage" for table in tables),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*|<>\[\]]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def _latex_cell(text: str, colour: str | None) -> str:
    return (rf"\cellcolor[rgb]{{{_RGB[colour]}}}" if colour else "") + as_latex(text)
