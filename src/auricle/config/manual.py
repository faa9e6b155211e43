"""The reference part of config/README.md, written from the settings' definitions."""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml
from pydantic.fields import FieldInfo

from auricle.config import conditions, datasets, experiments, recipes, tools
from auricle.config.base import Settings
from auricle.config.schema import Config

MARKER = "<!-- `make manual` writes the rest from src/auricle/config/. -->\n"

_SECTIONS: dict[str, type[Settings]] = {
    "Top level": Config,
    "`datasets.<id>`": datasets.Dataset,
    "`datasets.<id>.parts.<name>`": datasets.Part,
    "`datasets.<id>.synthetic`": datasets.Synthesis,
    "Fitted tools": tools.Fitted,
    "`kind: mirror_probe`": tools.MirrorProbe,
    "`kind: side_network`": tools.SideNetwork,
    "`kind: sam2`": tools.Sam2,
    "`kind: student`": tools.Student,
    "`kind: given_masks`": tools.GivenMasks,
    "`kind: given_boxes`": tools.GivenBoxes,
    "`kind: detector`": tools.Detector,
    "Conditions": conditions.Step,
    "`step: locate`": conditions.Locate,
    "`step: crop`": conditions.Crop,
    "`step: align`": conditions.Align,
    "Training": recipes.Optimization,
    "`recipes.<name>`": recipes.Recipe,
    "`augmentation`": recipes.Augmentation,
    "`probe`": recipes.Probe,
    "`cosface`": recipes.CosFace,
    "Studies": experiments.Study,
    "`grid`": experiments.Grid,
    "`compare`": experiments.Comparison,
    "`study: identification`": experiments.Identification,
    "`split`": experiments.Split,
    "A committee's member": experiments.Member,
    "`timing`": experiments.Timing,
    "`study: verification`": experiments.Verification,
    "`study: preparation`": experiments.Preparation,
}


def reference() -> str:
    return "".join(f"\n{line}" for item in _SECTIONS.items() for line in _section(*item))


def _section(title: str, settings: type[Settings]) -> Iterator[str]:
    parent = settings.__mro__[1]
    assert issubclass(parent, Settings)
    also = [f" Also takes the keys under “{t}”." for t, each in _SECTIONS.items() if each is parent]
    yield from (f"## {title}", "", _one_line(inspect.getdoc(settings)) + "".join(also), "")
    yield from ("| Key | Default | Meaning |", "|---|---|---|")
    for name, field in settings.model_fields.items():
        if field.description and name not in parent.model_fields:
            meaning = _choices(field) + _one_line(field.description)
            yield f"| `{field.alias or name}` | {_default(field)} | {meaning} |"
    yield ""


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
