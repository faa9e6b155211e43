"""auricle compare and share"""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from auricle.cli.options import AsJson, Results
from auricle.errors import AuricleError


def compare(
    a: Annotated[Path, typer.Argument(help="A results folder, a package or a file of scores.")],
    b: Annotated[Path, typer.Argument(help="Another, or the same.")],
    first: Annotated[
        str | None,
        typer.Option(help="A model of A, by those parts of its name that tell it apart."),
    ] = None,
    second: Annotated[str | None, typer.Option(help="A model of B.")] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX, and not Markdown.")] = False,
    as_json: AsJson = False,
) -> None:
    """Set two runs side by side, with paired differences where they share their test images."""
    from auricle.evidence.comparing import compare_sources
    from auricle.evidence.comparison_table import as_table

    if latex and as_json:
        raise AuricleError("--latex and --json don't go together. Give one.")
    found = compare_sources(a, b, first, second)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        table = as_table(found)
        print(table.latex() if latex else table.markdown(), end="")


def share(
    results: Results,
    out: Annotated[Path, typer.Option("--out", "-o", help="The zip file to write.")],
    as_json: AsJson = False,
) -> None:
    """Pack a run's config, tables and scores for reviewers, without images, names or paths."""
    from auricle.evidence.sharing import share as pack

    tests, size = pack(results, out), out.stat().st_size
    if as_json:
        print(json.dumps({"package": str(out), "tests": tests, "bytes": size}, indent=2))
    else:
        print(f"Wrote {out} ({decimal(size)}). Check it with `auricle score {out} --intervals`.")
