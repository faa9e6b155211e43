"""auricle score"""

import json
from pathlib import Path
from typing import Annotated

import typer

from auricle.cli.options import AsJson
from auricle.errors import AuricleError


def score(
    embeddings: Annotated[Path, typer.Argument(help="A .npy file with a row for each image.")],
    labels: Annotated[Path, typer.Argument(help="A CSV file with their `subject` column.")],
    as_json: AsJson = False,
) -> None:
    """Exact verification metrics of anyone's embeddings, over all pairs."""
    from auricle.data.external import read_array
    from auricle.data.spreadsheets import read_spreadsheet
    from auricle.metrics import verification

    vectors, subjects = read_array(embeddings), read_spreadsheet(labels, ["subject"])["subject"]
    try:
        metrics = verification.score(vectors, subjects)
    except AuricleError as error:
        raise AuricleError(f"{embeddings} with {labels}: {error}") from None
    if as_json:
        print(json.dumps(metrics, indent=2))
        return
    for name, value in metrics.items():
        form = "," if name.endswith("_pairs") else ".4f"
        print(f"{name:16} {'not measurable' if value is None else format(value, form)}")
