"""Whom an exported model was trained on, kept as checksums in place of names and images."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from auricle.data.subject_ids import is_name, likely_people, quoted
from auricle.errors import AuricleError
from auricle.files import read_json, write_json
from auricle.recognizer.card import model_checksum

TRAINED_PEOPLE = "trained_people.json"
_ROUNDS = 10_000  # which make it slow to try many names
_BYTES = 8  # of each checksum


def write_trained_people(folder: Path, images: pd.DataFrame, scheme: str | None) -> None:
    """Add the file to a finished folder. `images` has the columns `subject` and `digest`.

    `scheme` names the published dataset whose numbers the subjects have, if there is one.
    """
    people = _people(folder, images["subject"].unique(), scheme).values()
    checksums = {"people": people, "images": _images(images["digest"])}
    write_json(folder / TRAINED_PEOPLE, {name: sorted(set(v)) for name, v in checksums.items()})


def require_other_images(folder: Path, images: pd.DataFrame) -> None:
    """Refuse images that the model in `folder` was trained on."""
    known = images[_images(images["digest"]).isin(_stored(folder, "images"))]
    if len(known):
        raise AuricleError(
            f"The model was trained on images of {quoted(known['subject'].unique())}, such as "
            f"{known['path'].iloc[0]}, so their error rates would be too good. Leave them out."
        )


def require_other_people(folder: Path, subjects: Iterable[str], scheme: str | None) -> None:
    """Refuse subjects whose names, or numbers in a published dataset, it was trained on."""
    trained = _stored(folder, "people")
    people = _people(folder, subjects, scheme)
    if known := sorted(name for name, checksum in people.items() if checksum in trained):
        raise AuricleError(
            f"The model was trained on {quoted(known)}, so their error rates would be too good. "
            "Leave them out. If these are other people with the same ids, add --other-people."
        )


def _stored(folder: Path, name: str) -> set[str]:
    try:
        return set(read_json(folder / TRAINED_PEOPLE)[name])
    except (OSError, ValueError, KeyError, TypeError):
        raise AuricleError(
            f"{folder / TRAINED_PEOPLE} is missing or damaged. Copy or export the model again."
        ) from None


def _people(folder: Path, subjects: Iterable[str], scheme: str | None) -> dict[str, str]:
    """A checksum for each subject, but for plain numbers, which say nothing outside a scheme."""
    salt, checksums = model_checksum(folder).encode(), {}
    for subject, person in likely_people(subjects).items():
        if is_name(person) or scheme:
            text = person if is_name(person) else f"{scheme}:{person}"
            digest = hashlib.pbkdf2_hmac("sha256", text.encode(), salt, _ROUNDS, _BYTES)
            checksums[subject] = digest.hex()
    return checksums


def _images(digests: pd.Series) -> pd.Series:
    return digests.str[: 2 * _BYTES]
