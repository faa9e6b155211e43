"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Results = Annotated[Path, typer.Argument(help="A finished run, such as results/earvn.")]
Images = Annotated[Path, typer.Argument(help="A folder of images, or a manifest.")]
Out = Annotated[Path, typer.Option("--out", "-o", help="A folder to write to.")]
Device = Annotated[Literal["auto", "cuda", "cpu"], typer.Option(help="Where networks run.")]
