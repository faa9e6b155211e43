"""Choosing subjects, and dividing their images for closed-set identification."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from auricle.config.base import unknown
from auricle.config.datasets import Selection
from auricle.config.experiments import Split
from auricle.data.protocols import Checksums, ImageFinder, read_roles
from auricle.data.spelling import split_named
from auricle.data.spreadsheets import read_spreadsheet
from auricle.errors import AuricleError

log = logging.getLogger(__name__)


def select_subjects(
    manifest: pd.DataFrame, selection: Selection, checksums: Checksums | None = None
) -> pd.DataFrame:
    """The manifest's rows whose subjects fall in a part."""
    present = manifest["subject"].unique()
    listed = [
        s for part in (selection.only, *selection.without) if part for s in part.subjects or []
    ]
    if absent := sorted(set(listed) - set(present)):
        raise AuricleError(
            f"A part of the dataset lists an {unknown('subject', absent[0], present)}"
        )
    chosen = manifest[manifest["subject"].isin(list(filter(selection.holds, present)))]
    if selection.only and selection.only.file:
        chosen = manifest.iloc[np.unique(_listed_rows(manifest, selection.only.file, checksums))]
    for file in filter(None, (part.file for part in selection.without)):
        others = manifest["subject"].iloc[_listed_rows(manifest, file, checksums)]
        chosen = chosen[~chosen["subject"].isin(others)]
    if fold := selection.fold:
        tested = subject_folds(chosen["subject"].unique().tolist(), fold.total)[fold.number]
        chosen = chosen[chosen["subject"].isin(tested) == fold.tested]
    if chosen.empty:
        raise AuricleError(f"No subject falls in the part {selection.changed()}. Check `parts`.")
    return chosen


def subject_folds(subjects: list[str], count: int) -> list[list[str]]:
    """Deal the subjects out at random, always in the same way."""
    if len(subjects) < 2 * count:
        raise AuricleError(
            f"{count} folds need {2 * count} subjects, two to test in each, and there are "
            f"{len(subjects)}. Take fewer folds."
        )
    shuffled = np.random.default_rng(0).permutation(sorted(subjects)).tolist()
    return [shuffled[number::count] for number in range(count)]


def _listed_rows(
    manifest: pd.DataFrame, file: Path, checksums: Checksums | None
) -> NDArray[np.intp]:
    table = read_spreadsheet(file.expanduser(), ["path"])
    finder = ImageFinder(manifest["path"].tolist(), checksums, "the dataset")
    return finder.rows(file, table["path"], table.get("sha256"))


def spread_over_subjects(manifest: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """`count` images at random: one of each subject, then a second of each, and so on."""
    shuffled = manifest.sample(frac=1, random_state=np.random.default_rng(seed))
    turn = shuffled.groupby("subject").cumcount()
    return shuffled.loc[turn.sort_values(kind="stable").index[:count]].sort_index()


def split_images(
    manifest: pd.DataFrame, split: Split, seed: int, checksums: Checksums | None = None
) -> pd.DataFrame:
    """Each image's id, subject and role, which is `train` or `test`."""
    if manifest["subject"].nunique() < 2:
        raise AuricleError(
            "Identification needs at least two subjects, and there is only "
            f"'{manifest['subject'].iloc[0]}'. Check the dataset's `layout` and `parts`."
        )
    manifest = manifest.sort_values("id", ignore_index=True)
    rng = np.random.default_rng(seed)
    if split.file:
        finder = ImageFinder(manifest["path"].tolist(), checksums, "the dataset")
        listed = read_roles(split.file.expanduser(), finder, ("train", "test"))
        if listed["row"].duplicated().any():
            raise AuricleError(f"{split.file} holds several draws. Keep one in the file.")
        roles = listed.set_index("row")["role"].sort_index()
        manifest, tested = manifest.loc[roles.index], roles == "test"
    else:
        tested = _choose_tested(manifest, split, rng)
    if split.validate_only:
        manifest = manifest[~tested]
        inner = split if split.by == "group" else Split(test_fraction=split.test_fraction)
        tested = _choose_tested(manifest, inner, rng)

    trained_subjects = set(manifest.loc[~tested, "subject"])
    tested_subjects = set(manifest.loc[tested, "subject"])
    if not tested_subjects:
        raise AuricleError(
            "The split leaves no image to test on. A subject needs two images, or two groups "
            "under `by: group`, or one marked `test` under `by: column`."
        )
    if strangers := sorted(tested_subjects - trained_subjects):
        raise AuricleError(
            f"Subjects {', '.join(strangers[:5])} have test images but none to train on. "
            f"Mark one of each as `train` in {split.file or f'the column {split.column!r}'}."
        )
    if untested := trained_subjects - tested_subjects:
        log.warning("%d subjects have nothing to spare for testing, and only train", len(untested))
    return manifest[["id", "subject"]].assign(role=np.where(tested, "test", "train"))


def _choose_tested(manifest: pd.DataFrame, split: Split, rng: np.random.Generator) -> pd.Series:
    if split.column is None:
        return _stratified(manifest["subject"], split.test_fraction, rng)
    values = _column(manifest, split.column)
    if split.by == "group":
        return _grouped(manifest["subject"], values, split.test_fraction, rng)
    roles = values.map(split_named)
    if not (strays := manifest[roles.isna()]).empty:
        raise AuricleError(
            f"{strays['id'].iloc[0]} has '{values[strays.index[0]]}' in the column "
            f"'{split.column}'. Write `train`, `val` or `test` there."
        )
    if (roles == "val").any() and not (roles == "test").any():
        log.warning("No image has `test` in the column '%s', so `val` is tested", split.column)
        return roles == "val"
    return roles == "test"


def _column(manifest: pd.DataFrame, name: str) -> pd.Series:
    column = name if name in manifest else name.lower()
    if column not in manifest:
        raise AuricleError(f"The split names an {unknown('column', name, manifest.columns)}")
    values = manifest[column].fillna("").astype(str)
    if not (blank := manifest[values == ""]).empty:
        raise AuricleError(f"{blank['id'].iloc[0]} has no '{name}', which the split needs. Add it.")
    return values


def _stratified(subjects: pd.Series, fraction: float, rng: np.random.Generator) -> pd.Series:
    """Each subject gives its share, rounded so that the total is exact. Unlike scikit-learn's
    splitter, this accepts subjects with one image and always leaves one to train on."""
    counts = subjects.value_counts().sort_index()
    quota = (counts * fraction).astype(int)
    remainder = (counts * fraction - quota).round(9)[quota < counts - 1]
    by_claim = remainder.sample(frac=1, random_state=rng).sort_values(
        ascending=False, kind="stable"
    )
    quota[by_claim.index[: round(len(subjects) * fraction) - quota.sum()]] += 1
    draws = pd.Series(rng.random(len(subjects)), subjects.index)
    return draws.groupby(subjects).rank(method="first") <= subjects.map(quota)


def _grouped(
    subjects: pd.Series, groups: pd.Series, fraction: float, rng: np.random.Generator
) -> pd.Series:
    tested = pd.Series(False, subjects.index)
    for _, own in groups.groupby(subjects):
        sizes = own.value_counts().sort_index().sample(frac=1, random_state=rng)
        if len(sizes) > 1:
            shares = sizes.cumsum().to_numpy()[:-1] / len(own)
            count = np.abs(shares - fraction).argmin() + 1
            tested[own.index] = own.isin(sizes.index[:count])
    return tested
