"""auricle score"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from auricle.cli.options import AsJson
from auricle.errors import AuricleError


def score(
    embeddings: Annotated[Path, typer.Argument(help="A .npy file with a row for each picture.")],
    labels: Annotated[Path, typer.Argument(help="A CSV file with their `subject` column.")],
    as_json: AsJson = False,
) -> None:
    """Exact verification metrics of anyone's embeddings, over all pairs."""
    from auricle.data.spreadsheets import read_spreadsheet
    from auricle.metrics import verification

    vectors, subjects = _read_array(embeddings), read_spreadsheet(labels, ["subject"])["subject"]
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


def _read_array(path: Path) -> Any:
    import numpy as np

    try:
        with path.open("rb") as file:
            return np.lib.format.read_array(file)
    except OSError as error:
        raise AuricleError(f"{path} can't be opened: {error.strerror}. Check the path.") from None
    except (ValueError, EOFError):
        raise AuricleError(
            f"{path} is not a .npy file of numbers. Write one with numpy.save(path, array)."
        ) from None
