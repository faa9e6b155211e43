"""Finding the local paths and subjects' names among settings, so that they can be left out."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from auricle.config.base import Settings

_SOURCES = ("weights", "source", "of")  # a bare word there is a file's name
_FREE_TEXT = ("titles", "pattern", "prompt", "prompts")
_PATH = re.compile(r"[~./\\]|file:|[A-Za-z]:[/\\]|[^:]*/")

StandIn = Callable[[str, str], str]  # from `path` or `person`, and the text to replace


def without_names(value: Any, stand_in: StandIn, key: str = "") -> Any:
    """Settings as plain data, with a stand-in for each local path and each listed subject."""
    if isinstance(value, Settings):
        value = value.model_dump(by_alias=True, exclude_defaults=True)
    if isinstance(value, str) and key in _FREE_TEXT:
        return value
    if isinstance(value, Mapping):
        is_by_name = key in ("weights", "titles") and all(
            isinstance(v, str) for v in value.values()
        )
        keys = {name: key if is_by_name else name for name in value}
        if value.get("column") == "subject":
            keys["values"] = "subjects"
        return {name: without_names(value[name], stand_in, keys[name]) for name in value}
    if isinstance(value, list | tuple):
        return [without_names(item, stand_in, key) for item in value]
    if isinstance(value, Path):
        return stand_in("path", str(value))
    if isinstance(value, str) and key == "subjects":
        return stand_in("person", value)
    if isinstance(value, str) and (_PATH.match(value) or (key in _SOURCES and ":" not in value)):
        return stand_in("path", value)
    return value
