"""Settings of datasets and of their named parts."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from auricle.config.base import Name, Settings, Several, Share, Size, unknown
from auricle.config.releases import RELEASES, Release, has_typed_ids
from auricle.errors import AuricleError

Layout = Literal["ami", "earvn", "awe", "uerc", "folders", "pattern", "manifest", "synthetic"]
_SUBJECT_RULES = ("side_in_subject", "merge_spellings")


class Part(Settings):
    """A set of subjects, by exactly one of these rules. `rest` is all that no other part holds."""

    mod: tuple[PositiveInt, NonNegativeInt] | None = None
    """`[m, r]`: subjects whose number leaves r when divided by m."""
    between: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """`[first, last]`: subjects with these numbers, both included."""
    subjects: Several[str] | None = None
    """Subjects by id, in quotes."""
    file: Path | None = None
    """Just the images in a CSV file's column `path`. A column `sha256` is checked."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if len(self.changed()) != 1:
            raise ValueError("give exactly one of mod, between, subjects and file.")
        return self

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self.subjects or ())

    def holds(self, subject: str) -> bool:
        if self.subjects is not None or self.file:  # a file's are found when it is read
            return subject in self._listed
        if not subject.isdecimal():
            raise AuricleError(
                f"Subject '{subject}' is not a number, so the part {self.changed()} can't place "
                "it. Define the part with `subjects: [...]` instead."
            )
        if self.mod is not None:
            return int(subject) % self.mod[0] == self.mod[1]
        assert self.between is not None
        return self.between[0] <= int(subject) <= self.between[1]


class Fold(Settings):
    """One fold of a cross-validation, or all the others."""

    number: int  # from 0
    total: int
    tested: bool


class Selection(Settings):
    """A part with `rest` spelled out. The default is the whole dataset."""

    only: Part | None = None
    without: list[Part] = Field(default=[])
    fold: Fold | None = None

    @property
    def files(self) -> list[Path]:
        return [part.file for part in (self.only, *self.without) if part and part.file]

    def holds(self, subject: str) -> bool:
        wanted = self.only is None or self.only.holds(subject)
        return wanted and not any(part.holds(subject) for part in self.without)


class Synthesis(Settings):
    """What the `synthetic` layout draws."""

    subjects: PositiveInt = 20
    """People."""
    pictures: PositiveInt = 10
    """Images of each, alternating between the sides."""
    size: Size = (128, 176)
    """Width and height."""
    max_angle: Annotated[float, Field(ge=0, le=45)] = 25.0
    """The largest tilt, in degrees."""
    accessory_rate: Share = 0.3
    """The share of images with an earring or earbud."""
    seed: NonNegativeInt = 0
    """Another seed draws other people."""


class Dataset(Settings):
    """A collection of images. It is only ever read."""

    layout: Layout
    """How the files lie; see docs/datasets.md."""
    path: Path | None = None
    """Its folder or manifest, if not `<data_dir>/<id>`."""
    pattern: str | None = None
    """For `pattern`: a regular expression with a group `subject`. Other groups are attributes."""
    side_in_subject: bool | None = None
    """Whether a subject such as `ann_left` or `012R` is a person and a side. Unless it is set,
    each id is a subject, and a run stops if one person's two ears seem to cross a split."""
    merge_spellings: bool | None = None
    """Whether subjects such as `Bob` and `bob`, or `007` and `7`, are one person. Unless it is
    set they are two, and a run stops if they cross a split."""
    synthetic: Synthesis = Synthesis()
    """For `synthetic`: what to draw."""
    release: str | None = None
    """Which published dataset this is, if the layout doesn't say: `opib`, `wput`, `wput_3348`."""
    people: Name | None = None
    """A name for the people that it shows. In datasets with the same name here, equal subject ids
    are one person; with different names, they are not. A published dataset's is its own id."""
    downloads: dict[str, str | None] | None = None
    """Archive addresses, each with its sha256 or null. The ids `ami` and `earvn` have their
    publishers', unless they have a `path`."""
    parts: dict[Name, Part | Literal["rest"]] = Field(default={})
    """Named sets of subjects, used as `<id>:<part>`."""
    max_side: PositiveInt = 512
    """Larger images are shrunk to this many pixels when they are decoded."""
    max_per_subject: PositiveInt | None = None
    """Take only each subject's first images, in the order of their ids."""
    drop_near_duplicates: bool = False
    """Keep only the largest image of each group of near-duplicates; see docs/leaks.md."""
    max_unreadable: Share = 0.05
    """The run stops if a larger share of the files can't be read."""
    shards: PositiveInt = 1
    """Jobs that each heavy stage is split into. It changes no result."""

    @field_validator("release")
    @classmethod
    def _known_release(cls, release: str | None) -> str | None:
        if release is not None and release not in RELEASES:
            raise ValueError(unknown("release", release, RELEASES))
        return release

    @model_validator(mode="after")
    def _fits_layout(self) -> Self:
        if (self.layout == "pattern") != (self.pattern is not None):
            raise ValueError("`pattern` and `layout: pattern` go together; give both or neither.")
        if self.layout != "synthetic" and self.synthetic != Synthesis():
            raise ValueError("`synthetic` needs `layout: synthetic`.")
        if self.pattern is not None:
            try:
                groups = re.compile(self.pattern).groupindex
            except re.error as error:
                raise ValueError(f"`pattern` is no regular expression: {error}.") from None
            if "subject" not in groups:
                raise ValueError(r"`pattern` needs a group like (?P<subject>\d+).")
        return self

    @property
    def release_id(self) -> str | None:
        return self.release or (self.layout if self.layout in RELEASES else None)

    @property
    def subject_rules(self) -> dict[str, bool]:
        """Those of `side_in_subject` and `merge_spellings` that are on."""
        return {rule: True for rule in _SUBJECT_RULES if getattr(self, rule)}

    @property
    def ruled_out(self) -> tuple[str, ...]:
        """Those that are set to false, which says that such ids are different people."""
        return tuple(rule for rule in _SUBJECT_RULES if getattr(self, rule) is False)

    @property
    def has_typed_ids(self) -> bool:
        """Whether a user wrote its subjects' ids, and so may have given one person two."""
        return has_typed_ids(self.layout)

    @property
    def applies_exif(self) -> bool:
        """EarVN1.0's rotation tags are mostly stale."""
        return self.layout != "earvn"

    @property
    def published(self) -> Release | None:
        return RELEASES[self.release_id] if self.release_id else None

    @property
    def known_people(self) -> str | None:
        """Whose ids its subjects have, as far as the settings tell."""
        if self.layout == "synthetic":
            return self.people or f"synthetic people {self.synthetic.seed}"
        return self.people or (self.published and self.published.people) or self.release_id

    def selection(self, part: str | None) -> Selection:
        part, fold = split_fold(part)
        if fold:
            return self.selection(part).model_copy(update={"fold": fold})
        if part is None:
            return Selection()
        if isinstance(rule := self.parts[part], Part):
            return Selection(only=rule)
        others = [self.parts[name] for name in sorted(self.parts)]
        return Selection(without=[other for other in others if isinstance(other, Part)])


def split_reference(reference: str) -> tuple[str, str | None]:
    """Split a name such as `earvn:test` into dataset and part. A whole dataset has no part."""
    dataset, _, part = reference.partition(":")
    return dataset, part or None


def fold_reference(reference: str, number: int, total: int, *, tested: bool) -> str:
    """The name of a set's fold, or of the rest of that set. No user's part can have it."""
    dataset, part = split_reference(reference)
    return f"{dataset}:{part or ''} {'' if tested else 'without '}fold {number + 1} of {total}"


def split_fold(part: str | None) -> tuple[str | None, Fold | None]:
    """Undo `fold_reference` in a part's name."""
    if not (found := re.fullmatch(r"(\S*) (without )?fold (\d+) of (\d+)", part or "")):
        return part, None
    return found[1] or None, Fold(
        number=int(found[3]) - 1, total=int(found[4]), tested=not found[2]
    )
