"""Where the libraries' caches go if the home folder is read-only."""

import os
from pathlib import Path

CACHE = Path(".snakemake/auricle/cache")


def writable_caches(folder: Path) -> dict[str, str]:
    """Environment variables that move the caches into `folder`, if theirs can't be written.

    The run's folder is one that a cluster's nodes see too, which a temporary folder is not.
    """
    home = Path(os.path.expanduser("~"))  # noqa: PTH111, as pathlib's fails for a nameless user
    usual = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    if usual.is_absolute() and _can_write(usual / "snakemake/source-cache"):
        return {}
    moved = {"XDG_CACHE_HOME": folder / CACHE}
    if not _can_write(home / ".config/matplotlib"):
        moved["MPLCONFIGDIR"] = Path(os.environ.get("MPLCONFIGDIR", folder / CACHE / "matplotlib"))
    if os.access(usual / "huggingface/hub", os.R_OK):  # weights that came with an image stay in use
        moved["HF_HOME"] = Path(os.environ.get("HF_HOME", usual / "huggingface"))
    return {name: str(path) for name, path in moved.items()}


def _can_write(folder: Path) -> bool:
    """Whether the folder can be written to, or else be made."""
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
