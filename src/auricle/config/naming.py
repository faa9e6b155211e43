"""Finding the one model of a run that a user means."""

from collections.abc import Mapping, Sequence

from auricle.config.model_names import TIMM_PREFIX
from auricle.errors import AuricleError


def meant_by(wanted: str, names: Sequence[str], titles: Mapping[str, str], source: object) -> str:
    """The name that `wanted` is, or the only one that has all its parts between slashes."""
    if wanted in names:
        return wanted
    parts = set(wanted.split("/"))
    fitting = [name for name in names if parts <= set(name.split("/"))]
    fitting = fitting or [name for name in names if parts <= _spellings(name, titles)]
    if len(fitting) == 1:
        return fitting[0]
    problem = (
        f"'{wanted}' fits several models of {source}"
        if fitting
        else f"{source} has an unknown model '{wanted}'"
    )
    raise AuricleError("\n  ".join([f"{problem}. Name one:", *(fitting or names)]))


def _spellings(name: str, titles: Mapping[str, str]) -> set[str]:
    """Its parts, also as tables show them: by their titles, and without timm's prefix or tag."""
    parts = name.split("/")
    timms = [part.removeprefix(TIMM_PREFIX) for part in parts if part.startswith(TIMM_PREFIX)]
    return {
        *parts,
        *(titles[part] for part in parts if part in titles),
        *timms,
        *(architecture.partition(".")[0] for architecture in timms),
    }
