"""Reading a YAML file of settings as its author meant it.

YAML 1.1 reads `050` as 40, `1:30` as 90 and `2026-01-02` as a date. Here they stay text, and the
setting that takes one decides what it is: `050` is 50 in `between`, and "050" in `subjects`.
"""

import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BeforeValidator, JsonValue

from auricle.errors import AuricleError
from auricle.text_files import as_text

# The first two also hold for the config with its aliases written out.
MAX_BYTES = 4_000_000
MAX_VALUES = 300_000
MAX_DEPTH = 32

StandardLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_TAG = "tag:yaml.org,2002:"
_PADDED = re.compile(r"[-+]?0[0-9_]*[0-9]")
_EXPONENTIAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)[eE][-+]?[0-9]+")


class Numeral(str):
    """Unquoted text that may be a number or a name, such as 007 or 1e-3."""


def read_yaml(path: Path) -> dict[str, Any]:
    """The settings in a YAML or JSON file. A repeated key, or a file past a limit, is refused."""
    text = read_yaml_text(path)
    try:
        _check_outline(_named(text, path))
        given = yaml.load(_named(text, path), _Loader)
    except _TooLarge as error:
        raise _past_limit(path, str(error)) from None
    except yaml.YAMLError as error:
        raise AuricleError(f"{path} is not valid YAML. Mend it there:\n{error}") from None
    if not isinstance(given, dict):
        raise AuricleError(f"{path} holds no settings. `auricle init DATA` writes a config.")
    return given


def read_yaml_text(path: Path) -> str:
    """The text of a file of settings, in whichever encoding it was saved."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise AuricleError(
            f"{path} can't be opened: {error.strerror}. Check the path, and put targets before "
            "--configfile."
        ) from None
    if len(content) > MAX_BYTES:
        raise _past_limit(path, f"{MAX_BYTES:,} bytes")
    text = as_text(content, path)
    return text.replace("\t", " ") if path.suffix == ".json" else text  # YAML forbids some tabs


def with_numbers(value: Any) -> Any:
    """Make each `Numeral` a number, for values that no setting gives a type."""
    if isinstance(value, dict):
        return {key: with_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return [with_numbers(each) for each in value]
    if isinstance(value, Numeral):
        return int(value) if _PADDED.fullmatch(value) else float(value)
    return value


Options = Annotated[dict[str, JsonValue], BeforeValidator(with_numbers)]  # for a user's code


def _past_limit(path: Path, limit: str) -> AuricleError:
    return AuricleError(
        f"{path} is past a config's limit of {limit}, with its aliases written out. Check that it "
        "is the right file, or divide it into several configs."
    )


def _named(text: str, path: Path) -> io.StringIO:
    stream = io.StringIO(text)
    stream.name = str(path)  # which errors quote
    return stream


class _Loader(StandardLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        tag = super().resolve(kind, value, implicit)
        if kind is not yaml.ScalarNode or not implicit[0]:  # not a scalar, or one in quotes
            return tag
        if _PADDED.fullmatch(value) or (tag == f"{_TAG}str" and _EXPONENTIAL.fullmatch(value)):
            return "!numeral"
        is_text = ":" in value or tag in (f"{_TAG}timestamp", f"{_TAG}value")
        return f"{_TAG}str" if is_text else tag

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if node.tag == "!numeral" and isinstance(node, yaml.ScalarNode):
            return Numeral(node.value)
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError):  # as for `!!int x`, or `0x_`
            raise _mistake("this value can't be read; put it in quotes", node) from None


class _TooLarge(Exception):
    """The message is the limit."""


@dataclass
class _Extent:
    """How large a value is with its aliases written out."""

    anchor: str | None = None
    characters: int = 0
    values: int = 1
    depth: int = 0
    children: int = 0
    keys: set[str] | None = None  # of a mapping

    def add(self, child: "_Extent") -> None:
        self.children += 1
        self.characters += child.characters
        self.values += child.values
        self.depth = max(self.depth, child.depth + 1)


def _check_outline(stream: io.StringIO) -> None:
    """Refuse repeated keys and what is past a limit, from the parser's events, building nothing."""
    opened, anchored = [_Extent()], dict[str | None, _Extent]()
    for event in yaml.parse(stream, StandardLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            opened.append(_Extent(event.anchor, keys=set() if is_mapping else None))
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchored:
                problem = "no earlier value has this anchor; put quotes around text with a *"
                raise _mistake(problem, event)
            opened[-1].add(anchored[event.anchor])
        elif isinstance(event, yaml.ScalarEvent):
            _note_key(opened[-1], event)
            anchored[event.anchor] = _Extent(characters=len(event.value))
            opened[-1].add(anchored[event.anchor])
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = opened.pop()
            anchored[closed.anchor] = closed
            opened[-1].add(closed)
        _check_limits(opened[-1], len(opened) - 2)


def _note_key(parent: _Extent, event: Any) -> None:
    if parent.keys is None or parent.children % 2 or event.value == "<<":
        return
    if event.value in parent.keys:
        raise _mistake(f"'{event.value[:80]}' is given twice; join the two, or rename one", event)
    parent.keys.add(event.value)


def _check_limits(extent: _Extent, levels_above: int) -> None:
    if levels_above + extent.depth > MAX_DEPTH:
        raise _TooLarge(f"{MAX_DEPTH} levels of nesting")
    if extent.values > MAX_VALUES:
        raise _TooLarge(f"{MAX_VALUES:,} values")
    if extent.characters > MAX_BYTES:
        raise _TooLarge(f"{MAX_BYTES:,} bytes")


def _mistake(problem: str, place: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=place.start_mark)
