"""Finding the near-duplicates among an experiment's images, and those that spoil a test set."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from auricle.data.image_set import ImageSet
from auricle.data.near_duplicates import near_duplicates, thumbnail
from auricle.files import read_json, write_json

GROUPS = "groups.parquet"
_COLUMNS = ["id", "subject", "digest"]


@dataclass(frozen=True)
class LeftOut:
    """The ids of the test images that a result's figures leave out."""

    tested: int  # images, before any is left out
    crossing: list[str]  # with a near-duplicate that something was fitted on
    repeated: list[str]  # of the others, copies of another test image

    @property
    def ids(self) -> list[str]:
        return self.crossing + self.repeated

    def save(self, file: Path) -> None:
        write_json(file, asdict(self))

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(**read_json(file))


def write_groups(datasets: Mapping[str, ImageSet], out: Path) -> None:
    """Write groups.parquet, with a row for each image that has a near-duplicate in any dataset."""
    manifests = [each.manifest[_COLUMNS].assign(dataset=name) for name, each in datasets.items()]
    thumbnails = (thumbnail(each[image_id]) for each in datasets.values() for image_id in each.ids)
    groups = near_duplicates(pd.concat(manifests, ignore_index=True), thumbnails)
    groups.to_parquet(out / GROUPS, index=False)


def to_leave_out(
    groups: pd.DataFrame, tested: pd.DataFrame, fitted_on: set[str], *, repeats: bool
) -> LeftOut:
    """The test images with a near-duplicate among the digests `fitted_on`.

    With `repeats`, only one image of each group within the test set stays, as two would be a
    genuine pair that any model gets right.
    """
    # By pixels, since ids repeat between datasets.
    group = tested["digest"].map(groups.drop_duplicates("digest").set_index("digest")["group"])
    crosses = group.isin(groups["group"][groups["digest"].isin(fitted_on)])
    repeated = tested["id"][group.notna() & group.duplicated() & ~crosses]
    return LeftOut(len(tested), tested["id"][crosses].tolist(), list(repeated) if repeats else [])
