"""auricle prepare"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from auricle.cli.options import AsJson


def prepare(
    results: Annotated[Path, typer.Argument(help="A finished run, such as results/earvn.")],
    images: Annotated[Path, typer.Argument(help="A folder of pictures, or a manifest.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A folder to write to.")],
    condition: Annotated[str, typer.Option(help="One of the run's conditions.")],
    device: Annotated[
        Literal["auto", "cuda", "cpu"], typer.Option(help="Where tools run.")
    ] = "auto",
    as_json: AsJson = False,
) -> None:
    """Apply a finished run's condition to new pictures. Writes PNGs and prepared.csv."""
    from auricle.recognizer.preparing import prepare_pictures

    counts = prepare_pictures(results, images, out, condition, device)["status"].value_counts()
    table = out / "prepared.csv"
    if as_json:
        summary = {"images": int(counts.sum()), "statuses": counts.to_dict(), "table": str(table)}
        print(json.dumps(summary, indent=2))
    else:
        print(", ".join(f"{count} {status}" for status, count in counts.items()) + f". See {table}")
