"""What all settings share: strictness, and errors that suggest the nearest valid name."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    StringConstraints,
    model_validator,
)

T = TypeVar("T")

_NUMBERS = ({int}, {float}, {int, float})
MOST_PROBLEMS = 20  # that one message lists
_LONGEST_NAME = 200  # in bytes; file systems allow 255, and ours get a key or a suffix


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that is not among the known ones."""
    known, name = sorted(set(known)), str(name)[:_LONGEST_NAME]
    if nearest := difflib.get_close_matches(name.lower(), known, n=1):
        return f"unknown {what} '{name}'. Did you mean '{nearest[0]}'?"
    return f"unknown {what} '{name}'. Choose from: {', '.join(known) or '(none defined)'}."


def merged(defaults: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Lay one mapping of settings over another. Nested groups are merged too."""
    both = [key for key in given if all(isinstance(d.get(key), dict) for d in (defaults, given))]
    return defaults | given | {key: merged(defaults[key], given[key]) for key in both}


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _without_repeats(values: list[T]) -> list[T]:
    seen = set()
    for value in values:
        if (key := repr(value) if isinstance(value, BaseModel) else value) in seen:
            raise ValueError(f"{value} is listed twice; remove one.")
        seen.add(key)
    return values


def _short_enough(name: str) -> str:
    if len(name.encode()) > _LONGEST_NAME:
        raise ValueError(f"a name can have at most {_LONGEST_NAME} bytes; shorten it.")
    return name


def _types_in(annotation: Any) -> set[Any]:
    inner = [each for each in get_args(annotation) if isinstance(each, type) or get_args(each)]
    own = {annotation} if isinstance(annotation, type) else set()
    return own.union(*map(_types_in, inner))


# A list that may be written as its only item.
Several = Annotated[list[T], BeforeValidator(_as_list), AfterValidator(_without_repeats)]
# Names become parts of paths.
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.+-]*$"), AfterValidator(_short_enough)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(ge=0, le=1)]
Size = tuple[PositiveInt, PositiveInt]


class Settings(BaseModel):
    """The base of all settings. A field's docstring is its description in config/README.md."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            spellings = [
                getattr(field.validation_alias, "choices", [field.alias or name])
                for name, field in cls.model_fields.items()
            ]
            if doubled := [names for names in spellings if len(given.keys() & names) > 1]:
                raise ValueError(f"`{'` and `'.join(doubled[0])}` are one key; join the two.")
            known = [key for each in spellings for key in each]
            if strays := [key for key in given if key not in known]:
                raise ValueError(" Also ".join(unknown("key", key, known) for key in strays[:5]))
        return given

    @model_validator(mode="before")
    @classmethod
    def _refuse_misleading_values(cls, given: Any) -> Any:
        for key, field in cls.model_fields.items() if isinstance(given, dict) else ():
            for value in _as_list(given.get(key)):
                if isinstance(value, str) and "\0" in value:
                    raise ValueError(f"`{key}` holds a null character; write it in single quotes.")
                # It would count as 1, so that `projection: true` would leave one feature.
                if value is True and _types_in(field.annotation) & {int, float, bool} in _NUMBERS:
                    raise ValueError(f"`{key}` takes a number, not true, yes or on; give one.")
        return given

    @model_validator(mode="before")
    @classmethod
    def _complete_nested_groups(cls, given: Any) -> Any:
        """From the field's default, which may differ from that of the group's class."""
        if not isinstance(given, dict):
            return given
        defaults = {
            name: field.default.changed()
            for name, field in cls.model_fields.items()
            if isinstance(field.default, Settings) and isinstance(given.get(name), dict)
        }
        return merged(defaults, given)

    def changed(self, *, omit: Iterable[str] = ()) -> dict[str, Any]:
        """The values that differ from the defaults, so that a new setting alters no old key."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=set(omit))
