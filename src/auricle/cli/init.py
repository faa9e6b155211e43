"""auricle init"""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from auricle.cli.check import Data, LayoutName, Pattern, in_words
from auricle.cli.options import AsJson, MergeSpellings, SideInSubject
from auricle.cli.run import CONFIG_FILE
from auricle.errors import AuricleError


def init(
    data: Data,
    layout: LayoutName = None,
    pattern: Pattern = None,
    locate: Annotated[
        bool, typer.Option("--locate", help="The photos show whole heads: cut the ears out first.")
    ] = False,
    as_json: AsJson = False,
    side_in_subject: SideInSubject = None,
    merge_spellings: MergeSpellings = False,
    random_split: Annotated[
        bool, typer.Option("--random-split", help="Ignore the data's own split and its sittings.")
    ] = False,
) -> None:
    """Write auricle.yaml here: a commented config for a dataset, which `auricle run` finds."""
    if os.path.lexists(CONFIG_FILE):
        raise AuricleError(
            f"{CONFIG_FILE} exists and is left as it is. Edit it, move it away, or work in "
            "another folder."
        )
    from auricle.cli.init_config import NAME, init_config, lies_in_data
    from auricle.cli.inspect_dataset import inspect_dataset

    found = inspect_dataset(
        data,
        layout,
        pattern,
        locating=locate,
        side_in_subject=side_in_subject,
        merge_spellings=merge_spellings,
        random_split=random_split,
    )
    if lies_in_data(Path.cwd(), data, found):
        raise AuricleError(
            f"This folder belongs to the data in {data.resolve()}, which auricle only reads. "
            f"Run the command in a folder outside it, for {CONFIG_FILE} and the results."
        )
    text, omissions = init_config(found, locate=locate, random_split=random_split)
    with CONFIG_FILE.open("x", encoding="utf-8") as file:
        file.write(text)
    summary = found.summary() | {"warnings": found.warnings + omissions, "config": str(CONFIG_FILE)}
    if as_json:
        print(json.dumps(summary, indent=2))
        return
    print(in_words(summary))
    print(f"Wrote {CONFIG_FILE}. `auricle run` now makes results/{NAME}/report.html.")
