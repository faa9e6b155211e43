"""Making sure that nothing was fitted on the subjects that it is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from auricle.config.datasets import split_reference
from auricle.data.layouts.listing import root_of
from auricle.errors import AuricleError
from auricle.plan.typed_jobs import PartJob
from auricle.studies.identities import read_members

_AWE_SUBJECTS_IN_UERC = 100


@dataclass(frozen=True)
class AuditedSet:
    """A set of images whose subjects are compared with another's, to find leaks."""

    name: str  # such as earvn:test
    origin: str  # the published dataset's id, or else the dataset's own
    manifest: pd.DataFrame
    people: str | None = None  # the scheme that its subjects' ids follow, if that is known
    root: Path = Path()  # of the manifest's paths
    ruled_out: tuple[str, ...] = ()  # as its dataset has it

    @classmethod
    def of(cls, part: PartJob, sides: Path | None = None) -> Self:
        """The images that a stored job lists."""
        manifest, root = read_members(part.path, sides), root_of(part.location)
        return cls(part.reference, part.origin, manifest, part.people, root, part.ruled_out)

    @property
    def dataset(self) -> str:
        return split_reference(self.name)[0]

    def person(self, subject: str, origin: str | None = None) -> tuple[str, str]:
        """The scheme and the id of a subject, which are the same in every set that has them."""
        origin = origin or self.origin
        if origin == "uerc" and subject.isdecimal() and int(subject) <= _AWE_SUBJECTS_IN_UERC:
            return "awe", f"{int(subject):03d}"
        return origin, subject


def require_unseen(tested: AuditedSet, seen: Sequence[AuditedSet]) -> None:
    """Raise an error if a test set shares people or images with what was seen before.

    `seen` is all that a model, a tool or a threshold was fitted on.
    """
    people = set(map(tested.person, tested.manifest["subject"].unique()))
    for fitted in seen:
        leak = f"{tested.name} is held out, but something is fitted on {fitted.name}"
        if shared := [s for s in fitted.manifest["subject"].unique() if fitted.person(s) in people]:
            awe = " UERC2023's first 100 subjects are AWE's." if fitted.origin == "uerc" else ""
            raise AuricleError(
                f"{leak}, which shares {len(shared)} subjects with it: {', '.join(shared[:5])}."
                f"{awe} Use separate `parts` for `train`, `validation`, `test` and `fit_on`."
            )
        copies = tested.manifest.merge(fitted.manifest, on="digest", suffixes=("", "_fitted"))
        if len(copies):
            raise AuricleError(
                f"{leak}, which shares {len(copies)} images with it: {copies['id'][0]} is its "
                f"{copies['id_fitted'][0]}. Leave those subjects out of one with `parts`."
            )


def tested_in_split(images: AuditedSet, split: Path) -> pd.DataFrame:
    """The rows of the images that a `split` job tests on."""
    roles = pd.read_parquet(split / "split.parquet")
    return images.manifest[images.manifest["id"].isin(roles["id"][roles["role"] == "test"])]


def require_unlabelled(tested: AuditedSet, split: Path, labelled: Sequence[AuditedSet]) -> None:
    """Raise an error if an inpainter's identity network has learned a split's test images.

    In identification the subjects are known to the model, so only shared images are a leak.
    """
    images = tested_in_split(tested, split)
    for fitted in labelled:
        if len(shared := images[images["digest"].isin(fitted.manifest["digest"])]):
            raise AuricleError(
                f"An inpainter's `identity` network learns the subjects of {fitted.name}, which "
                f"holds {len(shared):,} test images of {tested.name}, such as "
                f"{shared['id'].iloc[0]}. The inpainter could paint the answer into them. Put "
                "other subjects first in its `fit_on`, with `parts`, or remove `identity`."
            )
