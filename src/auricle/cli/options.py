"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Results = Annotated[Path, typer.Argument(help="A finished run, such as results/earvn.")]
Images = Annotated[Path, typer.Argument(help="A folder of images, or a manifest.")]
Out = Annotated[Path, typer.Option("--out", "-o", help="A folder to write to.")]
Device = Annotated[Literal["auto", "cuda", "cpu"], typer.Option(help="Where networks run.")]
SideInSubject = Annotated[
    bool | None,
    typer.Option(
        "--side-in-subject/--no-side-in-subject",
        help="Whether a subject such as ann_left or 012R is a person and a side.",
    ),
]
MergeSpellings = Annotated[
    bool, typer.Option("--merge-spellings", help="Take Bob and bob, or 007 and 7, for one person.")
]
