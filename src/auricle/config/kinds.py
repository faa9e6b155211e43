"""How a kind of step, tool or study describes itself, so that nothing else has to list the kinds.

A kind is a class of settings with a tag, such as `step: crop`. Its class variables say how it runs.
Each field is part of its jobs' store keys, unless one of the marks below says otherwise.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from pydantic import Tag

from auricle.config.base import Settings

AnnotationKind = Literal[
    "sides", "masks", "boxes", "accessory boxes", "accessory masks", "inpaintings"
]
Need = AnnotationKind | Literal["accessories", "any masks"]
Uses = Mapping[str, Need]  # by a tool's name

K = TypeVar("K", bound="Kind")


class Role(Enum):
    """Marks a field, as in `weights: Annotated[str, Role.WEIGHTS]`."""

    REFERENCE = auto()  # names something that enters the key through the job's parents
    WEIGHTS = auto()  # the source of pretrained weights, which the plan fetches
    NETWORK = auto()  # the name of the model that a tool is built on
    POSTPROCESSING = auto()  # acts on a fitted network's output, so it fits nothing again
    FILTER = auto()  # applied by the jobs that read a tool's output, so it runs no tool again


@dataclass(frozen=True)
class Reads:
    """Marks a field that names tools whose annotations of the same images are handed to it."""

    need: Need


@dataclass(frozen=True)
class FittedWith:
    """Marks a field that names a tool which it learns from. By default, one of its own sort."""

    need: Need | None = None


class Library(NamedTuple):
    """An optional library, with an environment of its own in envs/."""

    environment: str
    module: str
    how_to_get: str


_DEFINED: list[type["Kind"]] = []


class Kind(Settings):
    """What steps, tools and studies share."""

    tag_key: ClassVar[str]  # the field that tells the kinds apart
    title: ClassVar[str] = ""  # in the report and the manual

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        _DEFINED.append(cls)

    @classmethod
    def tag(cls) -> str | None:
        """What selects it in a config, or None for a class that only groups kinds."""
        field = cls.model_fields.get(cls.tag_key)
        is_fixed = field and get_origin(field.annotation) is Literal
        return get_args(field.annotation)[0] if field and is_fixed else None

    @classmethod
    def family(cls: type[K]) -> list[type[K]]:
        """This class and all below it, in the order of their definitions."""
        return [each for each in _DEFINED if issubclass(each, cls)]

    @classmethod
    def union(cls) -> Any:
        """The type that takes any kind of this family by its tag."""
        tagged = [Annotated[each, Tag(tag)] for each in cls.family() if (tag := each.tag())]
        return Union[*tagged]


class Operation(Kind):
    """A step or a tool: something that runs over images."""

    job_stage: ClassVar[str]  # the stage, and so the rule, that runs it
    library: ClassVar[Library | None] = None

    @property
    def export_obstacle(self) -> str | None:
        """Why it can't travel in an exported model, which holds only plain weights."""
        return None

    @property
    def weights_source(self) -> str | None:
        """Where its pretrained weights come from, if it has any."""
        return next(iter(self.values_of(Role.WEIGHTS).values()), None)

    @property
    def annotators(self) -> list[str]:
        """The tools whose annotations it gets with each image."""
        return [name for name, mark in self._named_tools() if isinstance(mark, Reads)]

    @property
    def uses(self) -> Uses:
        """Every tool that it names, with what that tool has to find."""
        own = getattr(self, "finds", None)
        return {name: mark.need or own for name, mark in reversed(self._named_tools())}  # type: ignore[misc]

    def values_of(self, role: Role) -> dict[str, Any]:
        """The fields with this mark."""
        fields = type(self).model_fields.items()
        return {name: getattr(self, name) for name, field in fields if role in field.metadata}

    def key_settings(self, *without: Role) -> dict[str, Any]:
        """What enters a job's key: all but the references and the fields with these marks."""
        roles = (Role.REFERENCE, Role.WEIGHTS, *without)
        return self.changed(
            omit=[
                name
                for name, field in type(self).model_fields.items()
                for mark in field.metadata
                if mark in roles or isinstance(mark, Reads | FittedWith)
            ]
        )

    def _named_tools(self) -> list[tuple[str, Reads | FittedWith]]:
        return [
            (tool, mark)
            for name, field in type(self).model_fields.items()
            for mark in field.metadata
            if isinstance(mark, Reads | FittedWith) and (value := getattr(self, name))
            for tool in (value if isinstance(value, list) else [value])
        ]
