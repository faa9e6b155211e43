"""A script's inputs as paths. Each input of a rule is a list of folders of the store."""

from collections.abc import Sequence
from pathlib import Path


def folders(named_input: Sequence[str]) -> list[Path]:
    """All folders of an input, in the plan's order."""
    return list(map(Path, named_input))


def folder(named_input: Sequence[str]) -> Path | None:
    """The one folder of an input, or None if this job has none there."""
    if not named_input:
        return None
    (only,) = named_input
    return Path(only)
