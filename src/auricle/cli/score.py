"""auricle score"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from auricle.cli.options import AsJson, MergeSpellings, SideInSubject
from auricle.errors import AuricleError


def score(
    embeddings: Annotated[Path, typer.Argument(help="A .npy file with a row for each image.")],
    labels: Annotated[Path, typer.Argument(help="A CSV file with their `subject` column.")],
    as_json: AsJson = False,
    side_in_subject: SideInSubject = False,
    merge_spellings: MergeSpellings = False,
    as_embeddings: Annotated[
        bool, typer.Option("--as-embeddings", help="Take them even if they look like scores.")
    ] = False,
) -> None:
    """Exact verification metrics of anyone's embeddings, over all pairs."""
    from auricle.data.external import read_array
    from auricle.data.score_matrices import why_scores
    from auricle.data.spreadsheets import read_spreadsheet
    from auricle.data.subject_ids import by_flag, doubts_about, read_ids
    from auricle.metrics.counting import count_pairs
    from auricle.metrics.pairs import AllPairs
    from auricle.metrics.threads import thread_count
    from auricle.metrics.verification import metrics_of

    vectors, ids = read_array(embeddings), read_spreadsheet(labels, ["subject"])["subject"].tolist()
    if not as_embeddings and (sign := why_scores(vectors)):
        raise AuricleError(
            f"{embeddings} looks like a matrix of scores or distances, since {sign}. Give the "
            "embeddings that it was computed from. If its rows are embeddings, add --as-embeddings."
        )
    read = read_ids(ids, side_in_subject=bool(side_in_subject), merge_spellings=merge_spellings)
    subjects = [read[name].person for name in ids]
    for doubt in doubts_about(subjects, by_flag):
        print(f"Warning: {labels}: {doubt}", file=sys.stderr)
    try:
        metrics = metrics_of(count_pairs(AllPairs(vectors, subjects), thread_count(None)))
    except AuricleError as error:
        raise AuricleError(f"{embeddings} with {labels}: {error}") from None
    if as_json:
        print(json.dumps(metrics, indent=2))
        return
    for name, value in metrics.items():
        form = "," if name.endswith("_pairs") else ".4f"
        print(f"{name:16} {'not measurable' if value is None else format(value, form)}")
