"""auricle check"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from auricle.cli.options import AsJson, MergeSpellings, SideInSubject

Data = Annotated[Path, typer.Argument(help="A folder of images, or a manifest.")]
LayoutName = Annotated[
    str | None,
    typer.Option(
        "--layout",
        help="folders, pattern, manifest, ami, earvn, awe or uerc. Recognised by default.",
    ),
]
Pattern = Annotated[
    str | None,
    typer.Option(help="A regular expression for the files' names, with a group `subject`."),
]

_SHOWN = 20


def check(
    data: Data,
    layout: LayoutName = None,
    pattern: Pattern = None,
    as_json: AsJson = False,
    side_in_subject: SideInSubject = None,
    merge_spellings: MergeSpellings = False,
) -> None:
    """Say what a folder or manifest holds, and what a run would skip. Writes nothing."""
    from auricle.cli.inspect_dataset import inspect_dataset

    summary = inspect_dataset(
        data, layout, pattern, side_in_subject=side_in_subject, merge_spellings=merge_spellings
    ).summary()
    print(json.dumps(summary, indent=2) if as_json else in_words(summary))


def in_words(summary: dict[str, Any]) -> str:
    """A dataset's summary as lines of text for a terminal."""
    sides = ", ".join(f"{count:,} {side}" for side, count in summary["sides"].items())
    skipped = [f"{file['path']}: {file['reason']}" for file in summary["skipped"]]
    groups = [", ".join(group) for group in summary["near_duplicates"]]
    lines = [
        f"Data      {summary['path']}",
        f"Layout    {summary['layout']}",
        f"Images    {summary['images']:,}",
        f"Subjects  {summary['subjects']:,}",
        f"Sides     {sides}",
        f"Skipped   {len(skipped):,}",
        *_listed(skipped),
    ]
    lines += [f"Groups of near-duplicates  {len(groups):,}", *_listed(groups)] if groups else []
    return "\n".join(lines + [f"Warning: {warning}" for warning in summary["warnings"]])


def _listed(items: list[str]) -> list[str]:
    more = [f"and {len(items) - _SHOWN:,} more, which --json lists"] * (len(items) > _SHOWN)
    return [f"  {item}" for item in items[:_SHOWN] + more]
