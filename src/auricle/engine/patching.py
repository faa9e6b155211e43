"""Checking that Snakemake's internals are as a patch expects them."""

from importlib.metadata import version
from typing import Any, NoReturn

from auricle.errors import AuricleError


def require(owner: Any, *names: str) -> None:
    """Stop the run unless an object has these attributes. Setting a renamed one does nothing."""
    if missing := [name for name in names if not hasattr(owner, name)]:
        refuse_version(f"{getattr(owner, '__name__', type(owner).__name__)} has no `{missing[0]}`")


def replace(owner: Any, name: str, new: Any) -> None:
    """Set an attribute that has to exist already."""
    require(owner, name)
    setattr(owner, name, new)


def refuse_version(finding: str) -> NoReturn:
    """Stop a run in which a patch didn't take hold, since it could leave stale results."""
    raise AuricleError(
        f"auricle can't work with this Snakemake ({version('snakemake')}) or one of its plugins, "
        f"since {finding}. Install the versions that auricle's pyproject.toml names."
    )
