"""Whom an exported model was trained on, kept as checksums in place of names and images."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from auricle.data.subject_ids import is_name, likely_people, quoted
from auricle.errors import AuricleError
from auricle.recognizer.card import model_checksum

TRAINED_PEOPLE = "trained_people.safetensors"
_ROUNDS = 10_000  # which make it slow to try many names


def write_trained_people(folder: Path, images: pd.DataFrame, scheme: str | None) -> None:
    """Add the file to a finished folder. `images` has the columns `subject` and `digest`.

    `scheme` names the published dataset whose numbers the subjects have, if there is one.
    """
    people = _people(folder, images["subject"].unique(), scheme).values()
    arrays = {"people": np.array(list(people), np.uint64), "images": _images(images["digest"])}
    save_file({name: np.unique(each) for name, each in arrays.items()}, folder / TRAINED_PEOPLE)


def require_other_images(folder: Path, images: pd.DataFrame) -> None:
    """Refuse images that the model in `folder` was trained on."""
    known = images[np.isin(_images(images["digest"]), _stored(folder, "images"))]
    if len(known):
        raise AuricleError(
            f"The model was trained on images of {quoted(known['subject'].unique())}, such as "
            f"{known['path'].iloc[0]}, so their error rates would be too good. Leave them out."
        )


def require_other_people(folder: Path, subjects: Iterable[str], scheme: str | None) -> None:
    """Refuse subjects whose names, or numbers in a published dataset, it was trained on."""
    trained = set(_stored(folder, "people").tolist())
    people = _people(folder, subjects, scheme)
    if known := sorted(name for name, checksum in people.items() if checksum in trained):
        raise AuricleError(
            f"The model was trained on {quoted(known)}, so their error rates would be too good. "
            "Leave them out. If these are other people with the same ids, add --other-people."
        )


def _stored(folder: Path, name: str) -> NDArray[np.uint64]:
    try:
        return load_file(folder / TRAINED_PEOPLE)[name]
    except (OSError, SafetensorError, KeyError):
        raise AuricleError(
            f"{folder / TRAINED_PEOPLE} is missing or damaged. Copy or export the model again."
        ) from None


def _people(folder: Path, subjects: Iterable[str], scheme: str | None) -> dict[str, int]:
    """A checksum for each subject, but for plain numbers, which say nothing outside a scheme."""
    salt, checksums = model_checksum(folder).encode(), {}
    for subject, person in likely_people(subjects).items():
        if is_name(person) or scheme:
            text = person if is_name(person) else f"{scheme}:{person}"
            digest = hashlib.pbkdf2_hmac("sha256", text.encode(), salt, _ROUNDS, dklen=8)
            checksums[subject] = int.from_bytes(digest)
    return checksums


def _images(digests: pd.Series) -> NDArray[np.uint64]:
    return np.array([int(digest[:16], 16) for digest in digests], np.uint64)
