"""The division into training and test images that a dataset brings along."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from auricle.data.spelling import split_named
from auricle.data.subject_ids import possible_people


@dataclass(frozen=True)
class GivenSplit:
    """A column that divides the images, and the subjects on each side of it."""

    column: str
    trained: frozenset[str]  # with an image to fit on
    tested: frozenset[str]
    unseen: frozenset[str]  # tested, and under no possible spelling among the trained
    calibrating: frozenset[str]  # likewise only in `val`

    @property
    def divides_images(self) -> bool:
        """Whether it can serve identification, which tests people whom it was trained on."""
        return len(self.trained) > 1 and bool(self.tested & self.trained)

    @property
    def divides_subjects(self) -> bool:
        """Whether it can serve verification, which tests other people."""
        return len(self.unseen) > 1


def given_split(images: pd.DataFrame) -> GivenSplit | None:
    """The first column that marks every image as `train`, `val` or `test`, if there is one."""
    for column, roles in _split_columns(images):
        if roles.notna().all():
            held_out = "test" if (roles == "test").any() else "val"
            subjects = images["subject"]
            return GivenSplit(
                column,
                trained=frozenset(subjects[roles != held_out]),
                tested=frozenset(subjects[roles == held_out]),
                unseen=_only_in(held_out, subjects, roles),
                calibrating=_only_in("val", subjects, roles) if held_out == "test" else frozenset(),
            )
    return None


def split_warnings(images: pd.DataFrame, *, is_used: bool = True) -> Iterator[str]:
    """Say how the dataset's own split was read, or why what looks like one can't be used."""
    if (split := given_split(images)) is None:
        yield from _unusable(images)
        return
    found = f"The data has its own split, in the column `{split.column}`."
    if not is_used:
        yield f"{found} --random-split sets it aside."
        return
    uses = []
    if split.divides_images:
        uses.append(
            f"{len(split.tested & split.trained):,} subjects lie on both sides of it, and `init` "
            "tests identification on their held-out images. Each counts as one person; if the "
            "sides number their people separately, give them different ids."
        )
    if split.divides_subjects:
        uses.append(
            f"{len(split.unseen):,} subjects are only held out. `init` tests verification on them."
        )
    if not (split.divides_images and split.divides_subjects):
        uses.append("A study that it doesn't suit gets a split of auricle's own.")
    yield " ".join([found, *uses, "`init --random-split` sets it aside."])


def _split_columns(images: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Those in which some images train and some don't, with each image's role. `split` is first."""
    for column in sorted(images.columns.drop(["id", "path", "subject"]), key="split".__ne__):
        named = {value: split_named(str(value)) for value in images[column].unique()}
        if _are_two_sides(set(named.values())):
            yield column, images[column].map(named)


def _are_two_sides(roles: set[str | None]) -> bool:
    return "train" in roles and bool(roles & {"val", "test"})


def _only_in(role: str, subjects: pd.Series, roles: pd.Series) -> frozenset[str]:
    elsewhere = set(subjects[roles != role])
    people = possible_people(subjects.unique())
    return frozenset(name for ids in people if elsewhere.isdisjoint(ids) for name in ids)


def _unusable(images: pd.DataFrame) -> Iterator[str]:
    instead = "so `init` draws its own split."
    for column, roles in _split_columns(images):
        yield (
            f"The column `{column}` looks like a split, but says neither train, val nor test for "
            f"{images['path'][roles.isna()].iloc[0]}, {instead} Mark every image to keep yours."
        )
        return
    folders = {name for path in images["path"] for name in path.split("/")[:-1]}
    if _are_two_sides(set(map(split_named, folders))):
        yield (
            f"Some folders are named like a split, but no column marks the images, {instead} To "
            "keep yours, give the manifest a column `split`, or the --pattern a group `split`."
        )
    elif "split" in images and images["split"].nunique() > 1:
        yield f"The column `split` doesn't hold `train` beside `test` or `val`, {instead}"
