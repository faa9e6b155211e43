"""The state from which a killed job resumes."""

import logging
import os
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from auricle.files import atomic

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    """The file in which a training saves its state every so often, to resume from."""

    path: Path
    identity: str  # a file saved under another identity is never resumed
    every_seconds: float = 300.0
    # With a content id as the identity: where a store without such ids has the same training.
    earlier: "Checkpoint | None" = None

    def of_data(self, *fingerprints: str) -> "Checkpoint":
        if self.earlier:  # a content id holds the data already
            return replace(self, earlier=self.earlier.of_data(*fingerprints))
        return replace(self, identity="/".join([self.identity, *fingerprints]))

    def save(self, state: dict[str, Any]) -> None:
        with atomic(self.path) as partial, partial.open("wb") as file:
            try:
                torch.save({"identity": self.identity, "state": state}, file)
            except RuntimeError as error:  # torch hides a full disk behind a fault of its own
                raise error.__context__ or error from None
            file.flush()
            os.fsync(file.fileno())  # or a node's crash could take the old and the new one

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return self.earlier.load() if self.earlier else None
        # Only the file's own checksums can condemn it. A passing fault of the disk or the memory
        # is no reason to lose days of training.
        if not self._is_whole():
            log.warning("%s is damaged, so training starts afresh", self.path)
            return None
        saved = torch.load(self.path, map_location="cpu", weights_only=True)
        if saved["identity"] != self.identity:
            log.warning("%s is of other settings or data, so training starts afresh", self.path)
            return None
        return saved["state"]

    def _is_whole(self) -> bool:
        with self.path.open("rb") as file:
            while file.read(2**20):  # zipfile would call a file that it can't read no archive
                pass
            try:
                return zipfile.ZipFile(file).testzip() is None
            except (zipfile.BadZipFile, EOFError, ValueError, NotImplementedError):
                return False
