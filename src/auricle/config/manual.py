"""The reference part of config/README.md, written from the settings' definitions."""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

import yaml
from pydantic.fields import FieldInfo

from auricle.config import accessory_tools, conditions, datasets, experiments, recipes, tools
from auricle.config.base import Settings
from auricle.config.only import Only
from auricle.config.schema import Config

MARKER = "<!-- `make manual` writes the rest from src/auricle/config/. -->\n"

_SECTIONS: dict[str, type[Settings]] = {
    "Top level": Config,
    "`only`": Only,
    "`datasets.<id>`": datasets.Dataset,
    "`datasets.<id>.parts.<name>`": datasets.Part,
    "`datasets.<id>.synthetic`": datasets.Synthesis,
    "`embeddings.<name>`": experiments.GivenEmbeddings,
    "Fitted tools": tools.Fitted,
    "`kind: mirror_probe`": tools.MirrorProbe,
    "`kind: side_network`": tools.SideNetwork,
    "SAM 2": tools.SamWeights,
    "`kind: sam2`": tools.Sam2,
    "`kind: student`": tools.Student,
    "`kind: given_masks`": tools.GivenMasks,
    "`kind: given_boxes`": tools.GivenBoxes,
    "`kind: ear_detector`": tools.Detector,
    "Accessory boxes": accessory_tools.BoxFilter,
    "`kind: zero_shot`": accessory_tools.ZeroShot,
    "`kind: given_accessory_boxes`": accessory_tools.GivenAccessoryBoxes,
    "Tools that learn accessories": accessory_tools.Learner,
    "`kind: yolo`": accessory_tools.Yolo,
    "Accessory masks": accessory_tools.AccessoryMasks,
    "`kind: detect_and_segment`": accessory_tools.DetectAndSegment,
    "`kind: fast_masker`": accessory_tools.FastMasker,
    "`kind: given_accessory_masks`": accessory_tools.GivenAccessoryMasks,
    "`kind: ear_diffusion`": accessory_tools.EarDiffusion,
    "`identity`": accessory_tools.Identity,
    "Conditions": conditions.Step,
    "`step: locate`": conditions.Locate,
    "`step: crop`": conditions.Crop,
    "`step: align`": conditions.Align,
    "`step: occlude`": conditions.Occlude,
    "Restoring steps": conditions.Restore,
    "`gate`": conditions.Gate,
    "`step: blank`": conditions.Blank,
    "`step: opencv`": conditions.OpenCv,
    "`step: lama`": conditions.Lama,
    "`step: diffusion`": conditions.Diffusion,
    "`step: <module>:<name>`": conditions.OwnStep,
    "`step: given`": conditions.GivenImages,
    "Training": recipes.Optimization,
    "`recipes.<name>`": recipes.Recipe,
    "`augmentation`": recipes.Augmentation,
    "`probe`": recipes.Probe,
    "`cosface`": recipes.CosFace,
    "`refine`": recipes.Refinement,
    "Studies": experiments.Study,
    "`grid`": experiments.Grid,
    "`compare`": experiments.Comparison,
    "`study: identification`": experiments.Identification,
    "`split`": experiments.Split,
    "An ensemble's member": experiments.Member,
    "`timing`": experiments.Timing,
    "`study: verification`": experiments.Verification,
    "A verification ensemble's member": experiments.EnsembleMember,
    "`study: preparation`": experiments.Preparation,
    "`study: occlusion`": experiments.Occlusion,
}


def reference() -> str:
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
