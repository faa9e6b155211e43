"""Whom an exported model was trained on, kept as checksums in place of names and images."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import pandas as pd

from auricle.config.base import Settings
from auricle.data.subject_ids import is_name, likely_people
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.recognizer.card import CARD

TRAINED_PEOPLE = "trained_people.json"
_ROUNDS = 10_000  # which make it slow to try many names
_BYTES = 8  # of each checksum


class Training(Settings):
    """The checksums of one training's images and subjects."""

    salt: str
    images: list[str]
    people: list[str]
    """Of names, and of ids that follow a known scheme."""
    numbers: list[str]
    """Of plain numbers outside any scheme, which another dataset may well give to others."""

    @classmethod
    def of(cls, images: pd.DataFrame, salt: str) -> Self:
        """`images` has the columns `digest`, `subject` and `scheme`, which may be empty."""
        people, numbers = set[str](), set[str]()
        for scheme, subjects in images.groupby("scheme")["subject"]:
            for person in likely_people(subjects.unique()).values():
                found = people if is_name(person) or scheme else numbers
                found.add(_checksum(person, str(scheme), salt))
        digests = sorted(set(_shortened(images["digest"])))
        return cls(salt=salt, images=digests, people=sorted(people), numbers=sorted(numbers))


class TrainedPeople(Settings):
    """What trained_people.json holds."""

    trainings: list[Training]
    """The model's own, and those of the models that it started from or was taught by."""
    is_whole: bool
    """False if one of those models didn't say whom it was trained on."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Those of an exported folder. An earlier release's has no list."""
        if not read_json(folder / CARD).get("lists_trained_people"):
            return cls(trainings=[], is_whole=False)
        try:
            return cls.model_validate(read_json(folder / TRAINED_PEOPLE))
        except (OSError, ValueError):
            raise AuricleError(
                f"{folder / TRAINED_PEOPLE} is missing or damaged. Copy or export the model again."
            ) from None

    @classmethod
    def of(cls, own: Training, earlier: Sequence[Self]) -> Self:
        """Those of a model with its own training, and with the models that it built on."""
        trainings = [own, *(t for model in earlier for t in model.trainings)]
        distinct = list({training.salt: training for training in trainings}.values())
        return cls(trainings=distinct, is_whole=all(model.is_whole for model in earlier))

    def write(self, folder: Path) -> None:
        write_json(folder / TRAINED_PEOPLE, self.model_dump())

    def images_among(self, images: pd.DataFrame) -> pd.DataFrame:
        """The rows whose `digest` is that of a training image."""
        known = {digest for training in self.trainings for digest in training.images}
        return images[_shortened(images["digest"]).isin(known)]

    def people_among(self, subjects: Iterable[str], scheme: str | None) -> list[str]:
        """The subjects whose name, or whose id in this scheme, it was trained on."""
        people = likely_people(subjects).items()
        people_known = {s: p for s, p in people if is_name(p) or scheme}
        return self._among(people_known, scheme or "", "people")

    def numbers_among(self, subjects: Iterable[str]) -> list[str]:
        """The subjects whose plain number a training subject of no known scheme had too."""
        numbered = {s: p for s, p in likely_people(subjects).items() if not is_name(p)}
        return self._among(numbered, "", "numbers")

    def _among(self, people: dict[str, str], scheme: str, kind: str) -> list[str]:
        found = set()
        for training in self.trainings:
            if known := set(getattr(training, kind)):
                found |= {
                    s for s, p in people.items() if _checksum(p, scheme, training.salt) in known
                }
        return sorted(found)


def _checksum(person: str, scheme: str, salt: str) -> str:
    text = person if is_name(person) else f"{scheme}:{person}"
    return hashlib.pbkdf2_hmac("sha256", text.encode(), salt.encode(), _ROUNDS, _BYTES).hex()


def _shortened(digests: pd.Series) -> pd.Series:
    return digests.str[: 2 * _BYTES]
