"""The state from which a killed job resumes."""

import io
import logging
import os
import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from auricle.errors import advice_on
from auricle.files import atomic

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    identity: str  # a file saved under another identity is never resumed
    every_seconds: float = 300.0

    def of_data(self, *fingerprints: str) -> "Checkpoint":
        return replace(self, identity="/".join([self.identity, *fingerprints]))

    def save(self, state: dict[str, Any]) -> None:
        # Through memory, since torch would report a full disk as some fault of its own.
        torch.save({"identity": self.identity, "state": state}, content := io.BytesIO())
        with atomic(self.path) as partial, partial.open("wb") as file:
            file.write(content.getbuffer())
            file.flush()
            os.fsync(file.fileno())  # or a node's crash could take the old and the new one

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        # A passing fault of the disk or the memory is no reason to lose days of training.
        content = io.BytesIO(self.path.read_bytes())
        try:
            saved = torch.load(content, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            if advice_on(error):
                raise
            log.warning("%s is damaged, so training starts afresh", self.path)
            return None
        if saved["identity"] != self.identity:
            log.warning("%s is of other settings or data, so training starts afresh", self.path)
            return None
        return saved["state"]
