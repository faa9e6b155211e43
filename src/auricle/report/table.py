"""A table, and its forms as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from auricle.data.spreadsheets import write_csv
from auricle.report.latex import as_latex

NOT_RUN = "not run"
NOT_MEASURABLE = "not measurable"
LATEX_PACKAGES = "booktabs,colortbl,graphicx,longtable"

FAILED = "failed"
_ROWS_ON_A_PAGE = 45
_RGB = {"green": "0.78,0.93,0.78", "orange": "1,0.87,0.68"}
_CHARACTERS_IN_A_COLUMN = 70  # with more, a table would shrink to less than 7 points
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
    best: Mapping[str, Callable[..., float]] = field(default_factory=dict)  # max or min, by column
    rivals_share: tuple[str, ...] = ()  # the labels that rows have in common if they compete
    citations: Mapping[int, str] = field(default_factory=dict)  # of quoted rows, by their numbers
    true_rows: list[dict[str, str]] | None = None  # for the CSV file, if `rows` has pseudonyms

    @cached_property
    def bold(self) -> set[tuple[int, str]]:
        """The best values as printed, by row number and column. None, if all rivals are equal."""
        rivals = defaultdict(list)
        for number, row in enumerate(self.rows):
            for column in () if number in self.citations else self.best:
                if found := re.match(r"-?\d+(\.\d+)?", row.get(column, "")):
                    shared = tuple(map(row.get, self.rivals_share))
                    rivals[column, shared].append((number, float(found[0])))
        bold = set()
        for (column, _), values in rivals.items():
            if len(distinct := {value for _, value in values}) > 1:
                best = self.best[column](distinct)
                bold |= {(number, column) for number, value in values if value == best}
        return bold

    @property
    def all_notes(self) -> list[str]:
        notes = [*self.notes, "The best values are bold."] if self.bold else self.notes
        if self.true_rows:
            return [*notes, f"Its owner has the true names in tables/{self.name}.csv."]
        return notes

    @cached_property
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
        write_csv(
            pd.DataFrame(self.true_rows or self.cells, columns=self.columns),
            folder / f"{self.name}.csv",
        )
        (folder / f"{self.name}.md").write_text(self.markdown(), encoding="utf-8")
        (folder / f"{self.name}.tex").write_text(self.latex(), encoding="utf-8")

    def markdown(self) -> str:
        rule = ["---" if n < self.labels else "---:" for n in range(len(self.columns))]
        header, *body = ([*map(_markdown, row)] for row in [self.columns, *self.cells])
        for number, column in self.bold:
            place = self.columns.index(column)
            body[number][place] = f"**{body[number][place]}**"
        for number, key in self.citations.items():
            body[number][self.columns.index("Model")] += f" [@{key}]"
        grid = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])
        return (
            "\n\n".join([f"**{_markdown(self.title)}**", grid, *map(_markdown, self.all_notes)])
            + "\n"
        )

    @property
    def _characters_across(self) -> int:
        """Of the widest cell in each column, and the space beside it."""
        return sum(max(map(len, column)) + 2 for column in zip(*self.cells, strict=True))

    def latex(self) -> str:
        header = " & ".join(map(_latex_heading, self.columns)) + r" \\"
        cells = [
            [
                _latex_cell(text, colour, (number, column) in self.bold)
                for (text, colour), column in zip(row, self.columns, strict=True)
            ]
            for number, row in enumerate(self.coloured_cells)
        ]
        for number, key in self.citations.items():
            cells[number][self.columns.index("Model")] += rf"~\cite{{{key}}}"
        body = [" & ".join(row) + r" \\" for row in cells]
        alignment = "l" * self.labels + "r" * (len(self.columns) - self.labels)
        caption = rf"\caption{{{as_latex(self.title)}}}\label{{tab:{self.name}}}"
        notes = [rf"\par\noindent {as_latex(note)}" for note in self.all_notes]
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
            # In a paper of two columns, the starred kind spans both.
            kind = "table*" if self._characters_across > _CHARACTERS_IN_A_COLUMN else "table"
            lines = [
                rf"\begin{{{kind}}}[!htbp]\footnotesize\setlength{{\tabcolsep}}{{4pt}}",
                caption,
            ]
            lines += [r"\begin{center}"]
            lines += [_SHRINK_TO_FIT + "{%", rf"\begin{{tabular}}{{{alignment}}}"]
            lines += [*top, *body, r"\bottomrule", r"\end{tabular}}"]
            lines += [r"\end{center}\scriptsize", *notes, rf"\end{{{kind}}}"]
        return "\n".join([rf"% Needs \usepackage{{{LATEX_PACKAGES}}}", *lines, ""])


def with_pseudonyms(table: Table, changes: list[dict[str, str]]) -> Table:
    """The table with other texts in some cells of each row. Its CSV file keeps the true ones."""
    rows = [row | change for row, change in zip(table.rows, changes, strict=True)]
    return table if rows == table.rows else replace(table, rows=rows, true_rows=table.rows)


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
    return re.sub(r"[\\`*|<>\[\]$~]|&(?=#?\w+;)|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def _latex_heading(text: str) -> str:
    """A long heading takes two lines, so that it doesn't widen its column."""
    lines = textwrap.wrap(text, max(10, len(text) // 2 + 3), break_long_words=False)
    stacked = r" \\ ".join(map(as_latex, lines))
    return rf"\shortstack[r]{{{stacked}}}" if len(lines) > 1 else stacked


def _latex_cell(text: str, colour: str | None, is_bold: bool) -> str:
    shade = rf"\cellcolor[rgb]{{{_RGB[colour]}}}" if colour else ""
    return shade + (rf"\textbf{{{as_latex(text)}}}" if is_bold else as_latex(text))
