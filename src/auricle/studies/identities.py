"""Who a picture shows: a person, or one ear of a person."""

from pathlib import Path

import pandas as pd

from auricle.errors import AuricleError


def read_members(members: Path, sides: Path | None = None) -> pd.DataFrame:
    """A part's manifest, with a side tool's findings as its `side` column."""
    manifest = pd.read_parquet(members / "manifest.parquet")
    if sides is None:
        return manifest
    found = pd.read_parquet(sides / "manifest.parquet").set_index("id")["side"]
    return manifest.assign(side=manifest["id"].map(found))


def identities(members: pd.DataFrame, protocol: str) -> pd.Series:
    if protocol == "subject":
        return members["subject"]
    sides = members.reindex(columns=["side"])["side"]
    if sides.isna().any():
        raise AuricleError(
            f"The side of {members['id'][sides.isna()].iloc[0]} isn't known. Name a side tool as "
            "the experiment's `sides`, or set `protocols: [subject]` there and `classes: subject` "
            "in the recipe."
        )
    return members["subject"] + "/" + sides
