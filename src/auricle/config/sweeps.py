"""Sweeping a recipe's settings in a grid, and choosing among the runs on validation images."""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import PurePath
from typing import Any, get_args, get_origin

from pydantic import Field, model_validator

from auricle.config.base import Settings, Several, unknown
from auricle.config.metrics import ChoiceMetric
from auricle.config.recipes import Recipe

_NOT_SWEPT = ("per_dataset", "per_model")


class Choice(Settings):
    """Score the grid's networks on validation images, and only the best on the test set. Each
    condition gets its own choice. `choose: auc` is short for `choose: {by: auc}`."""

    by: ChoiceMetric | None = None
    """The metric, as a mean over seeds and under the first protocol. By default `auc`, or `rank1`
    in identification."""
    for_each: Several[str] = Field(default=[])
    """Choose once for each value of these: `model`, `recipe` or swept settings."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_metric(cls, given: Any) -> Any:
        return {"by": given} if isinstance(given, str) else given


def swept_values(key: str, given: Any) -> Iterator[tuple[str, list[Any]]]:
    """The values under a grid's key, by dotted name. Groups of settings are opened."""
    name = key.partition(".")[0]
    if name not in Recipe.model_fields or name in _NOT_SWEPT:
        known = ["model", "recipe", "condition", *Recipe.model_fields.keys() - set(_NOT_SWEPT)]
        raise ValueError(unknown("key", name, known))
    if isinstance(given, dict) and given:
        for inner, values in given.items():
            yield from swept_values(f"{key}.{inner}", values)
    elif isinstance(given, list) and not _is_one_tuple(key, given):
        yield key, given
    else:
        yield key, [given]


def as_text(value: Any) -> str:
    """A setting's value as tables show it. Of a path outside the project, that is only its end."""
    if isinstance(value, str) and value.startswith(("/", "~", "../")):
        return f"{PurePath(value).name} ({sha256(value.encode()).hexdigest()[:4]})"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def settings_text(settings: Mapping[str, Any]) -> str:
    """Such as `loss=arcface, learning_rate=0.001`."""
    return ", ".join(f"{name}={as_text(value)}" for name, value in settings.items())


def _is_one_tuple(key: str, given: list[Any]) -> bool:
    """`canvas: [64, 96]` is one size, and not two."""
    field = Recipe.model_fields.get(key)
    takes_tuple = field and any(get_origin(each) is tuple for each in get_args(field.annotation))
    return bool(takes_tuple and given and all(isinstance(each, int) for each in given))
