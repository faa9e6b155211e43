"""The reference part of config/README.md, written from the settings' definitions."""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml
from pydantic.fields import FieldInfo

from auricle.config import datasets, experiments, losses, protocols, recipes
from auricle.config.base import Settings
from auricle.config.conditions import Step
from auricle.config.kinds import Kind
from auricle.config.schema import Config
from auricle.config.studies import ExperimentSettings
from auricle.config.tools import ToolSettings

MARKER = "<!-- `make manual` writes the rest from src/auricle/config/. -->\n"

_GROUPS: list[tuple[str, type[Settings]] | type[Kind]] = [
    ("Top level", Config),
    ("`datasets.<id>`", datasets.Dataset),
    ("`datasets.<id>.parts.<name>`", datasets.Part),
    ("`embeddings.<name>`", experiments.GivenEmbeddings),
    ToolSettings,
    Step,
    ("Training", recipes.Optimization),
    ("`recipes.<name>`", recipes.Recipe),
    ("Losses", losses.LossChoice),
    ExperimentSettings,
    ("`pairs.<name>`", protocols.PairSet),
    ("An ensemble's member", experiments.Member),
    ("A verification ensemble's member", experiments.EnsembleMember),
    ("`compare`", experiments.Comparison),
]


def _sections() -> dict[str, type[Settings]]:
    """Each class of settings by its heading, followed by the groups that are nested in it."""
    headed: list[tuple[str, type[Settings]]] = []
    for group in _GROUPS:
        for kind in [] if isinstance(group, tuple) else group.family():
            tag = kind.tag()
            if title := f"`{kind.tag_key}: {tag}`" if tag else vars(kind).get("title"):
                headed.append((title, kind))
        headed += [group] if isinstance(group, tuple) else []
    sections: dict[str, type[Settings]] = {}
    for title, settings in headed:
        sections[title] = settings
        for name, field in settings.model_fields.items():
            for nested in (field.annotation, *get_args(field.annotation)):
                is_new = nested not in (*dict(headed).values(), *sections.values())
                if is_new and isinstance(nested, type) and issubclass(nested, Settings):
                    sections[f"`{name}`"] = nested
    return sections


_SECTIONS = _sections()


def reference() -> str:
    """The Markdown that describes every setting, with its type and default."""
    return "".join(f"\n{line}" for item in _SECTIONS.items() for line in _section(*item))


def _section(title: str, settings: type[Settings]) -> Iterator[str]:
    parents = {
        t: each for t, each in _SECTIONS.items() if issubclass(settings, each) and t != title
    }
    also = " and ".join(f"“{name}”" for name in parents)
    summary = _one_line(inspect.getdoc(settings)) + (also and f" Also takes the keys under {also}.")
    yield from (f"## {title}", "", summary, "")
    inherited = {
        (n, f.description) for each in parents.values() for n, f in each.model_fields.items()
    }
    rows = [
        f"| `{field.alias or name}` | {_default(field)} | {_choices(field)}{_one_line(meaning)} |"
        for name, field in settings.model_fields.items()
        if (meaning := field.description) and (name, meaning) not in inherited
    ]
    yield from ["| Key | Default | Meaning |", "|---|---|---|", *rows, ""] if rows else []


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.default.changed() if isinstance(field.default, Settings) else field.default
    listed = yaml.safe_dump(
        [str(value) if isinstance(value, Path) else value], default_flow_style=True
    )
    return f"`{_one_line(listed)[1:-1]}`"


def _choices(field: FieldInfo) -> str:
    if get_origin(field.annotation) is not Literal:
        return ""
    return ", ".join(f"`{choice}`" for choice in get_args(field.annotation)) + ". "


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())


if __name__ == "__main__":
    manual = Path(sys.argv[1])
    introduction = manual.read_text(encoding="utf-8").partition(MARKER)[0]
    manual.write_text(introduction + MARKER + reference(), encoding="utf-8")
