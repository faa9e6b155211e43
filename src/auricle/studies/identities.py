"""Who an image shows: a person, or one ear of a person."""

from collections.abc import Collection, Hashable
from pathlib import Path

import pandas as pd

from auricle.errors import AuricleError
from auricle.plan.jobs import Job
from auricle.plan.verification import ACCESSORY_FOUND

_ANSWERS = {True: "yes", False: "no"}


def read_members(
    members: Path, sides: Path | None = None, accessories: Path | None = None
) -> pd.DataFrame:
    """A part's manifest, with tools' annotations as its columns `side` and `accessory_found`."""
    manifest = pd.read_parquet(members / "manifest.parquet")

    def found(annotations: Path, column: str) -> pd.Series:
        attributes = pd.read_parquet(annotations / "manifest.parquet", columns=["id", column])
        return manifest["id"].map(attributes.set_index("id")[column])

    if sides:
        manifest["side"] = found(sides, "side")
    if accessories:
        manifest[ACCESSORY_FOUND] = found(accessories, "status").eq("found").map(_ANSWERS)
    return manifest


def identities(members: pd.DataFrame, protocol: str) -> pd.Series:
    """Each image's identity: its subject, or under the protocol `ear` its subject and side."""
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


def has_both_kinds_of_pair(labels: Collection[Hashable]) -> bool:
    """Whether images with these identities make a genuine pair and an impostor pair."""
    return 1 < len(set(labels)) < len(labels)


def read_split(split: Job) -> pd.DataFrame:
    """A `split` job's images, with their `subject`, `role`, `path` and `digest`."""
    images = read_members(split.input("images"))[["id", "path", "digest"]]
    return pd.read_parquet(split.path / "split.parquet").merge(images, on="id")
