"""A reproducible pipeline for ear-recognition research."""

import pathlib
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from auricle.errors import AuricleError
from auricle.slow_sort import avoid_slow_sort

if TYPE_CHECKING:
    from auricle.metrics.verification import score
    from auricle.models import create_model
    from auricle.recognizer.deocclusion import deocclude
    from auricle.recognizer.recognizer import load
    from auricle.report.results_folder import results

__all__ = ["AuricleError", "create_model", "deocclude", "load", "results", "score"]
__version__ = "0.1.0"

avoid_slow_sort()

# Snakemake hands jobs to the conda environments as pickles, where Python 3.13 files paths here.
if sys.version_info < (3, 13):
    sys.modules.setdefault("pathlib._local", pathlib)

# Loaded on first use, so that importing auricle doesn't import torch.
_HOMES = {
    "create_model": "auricle.models",
    "deocclude": "auricle.recognizer.deocclusion",
    "load": "auricle.recognizer.recognizer",
    "results": "auricle.report.results_folder",
    "score": "auricle.metrics.verification",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'auricle' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
