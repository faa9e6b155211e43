"""auricle prepare"""

import json
from typing import Annotated

import typer

from auricle.cli.options import AsJson, Device, Images, Out, Results


def prepare(
    results: Results,
    images: Images,
    out: Out,
    condition: Annotated[str, typer.Option(help="One of the run's conditions.")],
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Apply a finished run's condition to new images. Writes PNGs and prepared.csv."""
    from auricle.recognizer.preparing import prepare_images

    counts = prepare_images(results, images, out, condition, device)["status"].value_counts()
    table = out / "prepared.csv"
    if as_json:
        summary = {"images": int(counts.sum()), "statuses": counts.to_dict(), "table": str(table)}
        print(json.dumps(summary, indent=2))
    else:
        print(", ".join(f"{count} {status}" for status, count in counts.items()) + f". See {table}")
