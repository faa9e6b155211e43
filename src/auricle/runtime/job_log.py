"""Where a job's messages go."""

import logging
from pathlib import Path

from auricle.progress import progress_log
from auricle.runtime.job_progress import report_progress


def start_log(file: Path, label: str) -> None:
    """Add auricle's messages to this file from now on, and show them after the label."""
    console = logging.StreamHandler()
    console.setFormatter(logging.Formatter(f"[{label}] %(message)s"))
    written = logging.FileHandler(file, encoding="utf-8")
    written.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log = logging.getLogger("auricle")
    log.handlers = [console, written]
    console.setLevel(logging.INFO)
    log.setLevel(logging.DEBUG)
    progress_log.setLevel(logging.INFO)  # or each step would get a line
    log.propagate = False
    report_progress(file)
