"""Stable stand-ins for subjects' names and local paths, in the files that get passed on."""

import hmac
import re
import secrets
import stat
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import pandas as pd
from filelock import FileLock

from auricle.config.releases import has_typed_ids
from auricle.files import atomic
from auricle.permissions import GROUP, OWNER, creating_for
from auricle.plan.jobs import STORE

PSEUDONYMS = STORE / "pseudonyms"
BY_CHECKSUM = "sha256:"
_DIGITS = 12
_CHECKSUM_DIGITS = 16
_NUMBERED_FOLDERS = re.compile(r"((subset-)?\d+/)*[^/]+")


class Pseudonyms:
    """Checksums under the store's secret key. Without it, nobody can confirm a guessed name."""

    def __init__(self, store: Path = STORE) -> None:
        self._store, self._folder = store, store / PSEUDONYMS.name
        self.given: dict[str, str] = {}  # what each pseudonym so far stands for

    def of(self, kind: str, name: str) -> str:
        """A pseudonym such as `person-3fa1c2d4e5f6`."""
        text = name.encode(errors="surrogateescape")
        pseudonym = f"{kind}-{hmac.digest(self._key, text, 'sha256').hex()[:_DIGITS]}"
        self.given[pseudonym] = name
        return pseudonym

    def of_images(
        self, images: pd.DataFrame, layout: str, checksums: Mapping[str, str]
    ) -> pd.DataFrame:
        """The table with a `subject` and a `path` that name nobody, and each file's `sha256`.

        An image is named by its checksum, so that anyone can find it in their copy of the data.
        """
        images = images.assign(sha256=images["path"].map(checksums))
        if layout == "synthetic":
            return images
        is_published = not has_typed_ids(layout)
        if not (is_published and images["path"].str.fullmatch(_NUMBERED_FOLDERS).all()):
            images["path"] = images["sha256"].map(named_by_checksum)
        if not is_published:
            people = {name: self.of("person", name) for name in images["subject"].unique()}
            images["subject"] = images["subject"].map(people)
        return images

    @cached_property
    def _key(self) -> bytes:
        file = self._folder / "key"
        if not file.exists():
            shares = self._store.stat().st_mode & stat.S_IWGRP
            with creating_for(OWNER | GROUP if shares else OWNER):
                self._folder.mkdir(mode=0o770, exist_ok=True)
            with FileLock(self._folder / "key.lock"):
                if not file.exists():
                    with atomic(file) as partial:
                        partial.write_text(secrets.token_hex(32))
        return file.read_bytes()


def named_by_checksum(sha256: str) -> str:
    """What a protocol or a score file calls the image in the file with this SHA-256."""
    return BY_CHECKSUM + sha256[:_CHECKSUM_DIGITS]
