"""How far a job is, in a small file beside its log, for the display of `auricle run`."""

import json
import logging
import os
import time
from pathlib import Path
from typing import Any

from auricle.progress import progress_log

REPORT_EVERY = "AURICLE_PROGRESS_SECONDS"  # the display sets this variable for its jobs


class _Writer(logging.Handler):
    def __init__(self, file: Path, seconds: float) -> None:
        super().__init__()
        self._file, self._seconds, self._written = file, seconds, 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if time.monotonic() - self._written >= self._seconds:
            self._written = time.monotonic()
            try:
                self._file.write_text(json.dumps(record.args))
            except OSError:
                self.handleError(record)


def report_progress(log: Path) -> None:
    """In a job: pass on what its loop says after each step, if a display is watching."""
    if seconds := os.environ.get(REPORT_EVERY):
        progress_log.handlers = [_Writer(progress_file(log), float(seconds))]
        progress_log.propagate = False
        progress_log.setLevel(logging.DEBUG)


def read_progress(log: Path) -> dict[str, Any] | None:
    """The latest `step`, `steps` and `seconds_left`, if there are any.

    A training adds `epoch`, `epochs` and `loss`, and any other loop its `label`.
    """
    try:
        return json.loads(progress_file(log).read_bytes())
    except (OSError, ValueError):  # it has no long loop, or is just writing
        return None


def progress_file(log: Path) -> Path:
    """Where the job with this log notes its progress."""
    return log.with_suffix(".progress")
