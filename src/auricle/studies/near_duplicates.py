"""Which test images are near-duplicates, and a result's figures without them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.data.external import EMBEDDINGS
from auricle.data.image_set import ImageSet
from auricle.data.near_duplicates import near_duplicates, thumbnail
from auricle.files import read_json, write_json
from auricle.metrics.cmc import cmc_curve, identification_metrics
from auricle.metrics.verification import Metrics, score
from auricle.studies.identities import identities

GROUPS = "groups.parquet"
_COLUMNS = ["id", "subject", "digest"]


@dataclass(frozen=True)
class Rescored:
    """A result without the test images that are near-duplicates."""

    tested: int  # images, before any is left out
    crossing: int  # of those, with a near-duplicate that something was fitted on
    repeated: int  # of the others, copies of another test image; only verification drops them
    metrics: Metrics  # none if no image is left out, or too few remain

    def save(self, file: Path) -> None:
        write_json(file, asdict(self))

    @classmethod
    def load(cls, file: Path) -> "Rescored":
        return cls(**read_json(file))


def write_groups(datasets: Mapping[str, ImageSet], out: Path) -> None:
    """Write groups.parquet, with a row for each image that has a near-duplicate in any dataset."""
    manifests = [each.manifest[_COLUMNS].assign(dataset=name) for name, each in datasets.items()]
    thumbnails = (thumbnail(each[image_id]) for each in datasets.values() for image_id in each.ids)
    groups = near_duplicates(pd.concat(manifests, ignore_index=True), thumbnails)
    groups.to_parquet(out / GROUPS, index=False)


def rescore_ranks(
    groups: pd.DataFrame, manifest: pd.DataFrame, split: pd.DataFrame, ranked: Path
) -> Rescored:
    """Identification without the test images whose near-duplicates were trained on."""
    digests = manifest.set_index("id")["digest"]
    ranks = pd.read_csv(ranked / "ranks.csv", dtype={"id": str}, keep_default_na=False)
    trained = digests[split["id"][split["role"] == "train"]]
    crosses = _group_of(groups, ranks["id"].map(digests)).isin(_groups_among(groups, trained))
    metrics: Metrics = {}
    if crosses.any() and not crosses.all():
        curve = cmc_curve(ranks["rank"][~crosses].to_numpy(), split["subject"].nunique())
        metrics |= identification_metrics(curve)
    return Rescored(len(ranks), int(crosses.sum()), 0, metrics)


def rescore_pairs(
    groups: pd.DataFrame,
    members: pd.DataFrame,
    seen: pd.Series,
    embedded: Path,
    protocol: str,
    threads: int | None = None,
) -> Rescored:
    """Verification without those images, and with one image of each group within the test set.

    `seen` holds the digests of the images that something was fitted on.
    """
    group = _group_of(groups, members["digest"])
    crosses = group.isin(_groups_among(groups, seen))
    repeats = group.notna() & group.duplicated() & ~crosses
    kept = ~(crosses | repeats).to_numpy()
    labels, metrics = identities(members, protocol)[kept], {}
    if not kept.all() and 1 < labels.nunique() < len(labels):
        metrics = score(
            np.load(embedded / EMBEDDINGS)[kept], labels.factorize()[0], threads=threads
        )
    return Rescored(len(members), int(crosses.sum()), int(repeats.sum()), metrics)


def _group_of(groups: pd.DataFrame, digests: pd.Series) -> pd.Series:
    """By pixels, since ids repeat between datasets."""
    return digests.map(groups.drop_duplicates("digest").set_index("digest")["group"])


def _groups_among(groups: pd.DataFrame, digests: pd.Series) -> pd.Series:
    return groups["group"][groups["digest"].isin(digests)]
