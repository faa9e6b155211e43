"""Writing a test set's scores for other tools: bob's CSV, and the scores of a list of pairs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.config.protocols import PairSet
from auricle.data.spreadsheets import write_csv
from auricle.errors import AuricleError
from auricle.studies.protocols import TestSet

MOST_PAIRS = 50_000_000
BOB_COLUMNS = (
    *("probe_subject_id", "probe_key", "probe_template_id"),
    *("bio_ref_subject_id", "bio_ref_template_id", "score"),
)


def scored_pairs(tested: TestSet, settings: PairSet | None) -> Iterator[pd.DataFrame]:
    """Blocks of pairs, with the rows `first` and `second`, `genuine` and `score`."""
    if settings and settings.file:
        yield tested.listed_pairs(settings.file)
        return
    pairs = tested.all_pairs(settings)
    if (count := len(pairs.genuine) + len(pairs.impostor)) > MOST_PAIRS:
        raise AuricleError(
            f"{tested.name} has {count:,} pairs, and a file takes at most {MOST_PAIRS:,}. Write "
            "those of a part, of an attribute or of a list."
        )
    for kind in (pairs.genuine, pairs.impostor):
        for tile in kind.tiles():
            rows, columns = np.nonzero(kind.mask(tile))
            first, second = pairs.order[tile.rows][rows], pairs.order[tile.columns][columns]
            block = {"first": first, "second": second, "genuine": kind is pairs.genuine}
            yield pd.DataFrame(block | {"score": kind.scores(tile)})


def write_bob_scores(
    tested: TestSet, settings: PairSet | None, names: pd.DataFrame, file: Path
) -> None:
    """Write each pair once, with its second image as the probe.

    `names` has what the file calls each image: its `path` and its `identity`.
    """
    labels, images = names["identity"].to_numpy(str), names["path"].to_numpy(str)
    with file.open("w", encoding="utf-8", newline="") as stream:
        for number, block in enumerate(scored_pairs(tested, settings)):
            first, second = block["first"].to_numpy(), block["second"].to_numpy()
            # bob tells a genuine pair by its ids, and a list may tell a person's ears apart.
            other = np.where(
                labels[first] == labels[second], labels[first] + " (other)", labels[first]
            )
            claimed = np.where(block["genuine"], labels[second], other)
            values = labels[second], images[second], images[second], claimed, images[first]
            columns = dict(zip(BOB_COLUMNS, [*values, block["score"].to_numpy()], strict=True))
            write_csv(pd.DataFrame(columns), stream, header=not number)


def write_pair_scores(
    tested: TestSet, settings: PairSet | None, names: pd.DataFrame, file: Path
) -> None:
    """Write two paths and a score on each line, between tabs, as UERC's lists have their labels.

    The answer to a list keeps that list's paths.
    """
    images = names["path"].to_numpy(str)
    with file.open("w", encoding="utf-8", newline="") as stream:
        for block in scored_pairs(tested, settings):
            paths = {
                side: block.get(f"{side}_name", images[block[side]]) for side in ("first", "second")
            }
            lines = block.assign(**paths)[["first", "second", "score"]]
            write_csv(lines, stream, separator="\t", header=False)
