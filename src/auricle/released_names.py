"""The Python names of released versions that have moved or changed since, kept working.

Nothing in auricle uses these names. An import hook adds them to a module when it is loaded.
"""

from collections.abc import Collection
from dataclasses import fields
from functools import cached_property, partial, wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from inspect import get_annotations, isclass, isfunction, signature
from operator import attrgetter
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# A released module, and the modules that hold its names now.
MODULES = {
    "config": "plan",
    "config.accessory_tools": "config.tools",
    "config.cells": "plan.results",
    "config.conditions": "config.kinds config.steps",
    "config.entrants": "plan.systems",
    "config.experiments": "config.studies",
    "config.fitting_jobs": "plan.fitting",
    "config.identification_jobs": "plan.identification",
    "config.image_jobs": "plan.images",
    "config.jobs": "plan.jobs plan.stages",
    "config.occlusion_jobs": "plan.occlusion",
    "config.plan": "plan.planner",
    "config.schema": "config.tools",
    "config.source_jobs": "plan.sources",
    "config.tools": "config.kinds",
    "config.verification_jobs": "plan.verification",
    "data.archives": "data.download.archives",
    "data.download": "data.download.fetching",
    "data.elsewhere": "data.external",
    "data.handover": "steps.own",
    "data.ingest": "",
    "data.layouts": "data.layouts.readers",
    "data.listing": "data.layouts.listing data.sources",
    "data.picture_formats": "data.image_formats",
    "data.pictures": "data.decoding",
    "data.rar": "data.download.rar",
    "data.recognition": "data.layouts.detection",
    "data.splits": "",
    "data.starter": "cli.init_config",
    "data.subject_folders": "data.layouts.subject_folders",
    "data.survey": "cli.inspect_dataset",
    "data.weights": "data.download.weights",
    "deocclusion": "",
    "deocclusion.composites": "tools.accessories.composites",
    "deocclusion.designs": "tools.accessories.designs",
    "deocclusion.ear_diffusion": "tools.accessories.ear_diffusion",
    "deocclusion.fast_masker": "tools.accessories.fast_masker",
    "deocclusion.findings": "tools.accessories.annotations",
    "deocclusion.given": "tools.accessories.given",
    "deocclusion.grading": "studies.occlusion",
    "deocclusion.inpainting": "tools.accessories.inpainting steps.restoring",
    "deocclusion.lessons": "tools.accessories.samples",
    "deocclusion.pretrained_inpainters": "steps.lama steps.diffusion",
    "deocclusion.segmentation": "tools.accessories.detect_and_segment",
    "deocclusion.steps": "steps.registry",
    "deocclusion.tools": "tools.registry",
    "deocclusion.yolo": "tools.accessories.yolo",
    "failures": "runtime.failures",
    "geometry": "",
    "geometry.alignment": "steps.geometry",
    "geometry.annotation": "tools.interface",
    "geometry.boxes": "tools.ears.boxes",
    "geometry.given_masks": "tools.ears.given",
    "geometry.masks": "tools.masks",
    "geometry.mirror_probe": "tools.ears.mirror_probe",
    "geometry.sam_ears": "tools.ears.sam2",
    "geometry.sides": "tools.ears.sides",
    "geometry.steps": "steps.interface",
    "geometry.student": "tools.ears.student",
    "geometry.tools": "tools.registry",
    "hardware": "gpu",
    "models.cosface": "losses.cosface",
    "models.probed": "models.linear_probe",
    "preflight": "runtime.preflight",
    "recognizer.card": "",
    "recognizer.committee": "recognizer.ensemble",
    "recognizer.inputs": "",
    "recognizer.preparing": "",
    "report.curve_figures": "report.figures.curves",
    "report.data_tables": "report.tables.data",
    "report.deocclusion": "report.papers.deocclusion",
    "report.deocclusion_figures": "report.figures.deocclusion",
    "report.deocclusion_tables": "report.papers.deocclusion",
    "report.ensembles_tables": "report.papers.ensembles",
    "report.figure": "report.figures.figure",
    "report.lineage_table": "report.tables.lineage",
    "report.names": "config.model_names",
    "report.occlusion_tables": "report.tables.occlusion",
    "report.overlap": "report.papers.overlap",
    "report.overlap_tables": "report.papers.overlap",
    "report.picture_figures": "report.figures.images",
    "report.published": "report.papers.published",
    "report.result_tables": "report.tables.results",
    "report.series": "report.seed_groups",
    "report.sheets": "report.figures.sheets",
    "report.table": "report.tables.table",
    "report.verification_figures": "report.figures.verification",
    "runner": "runtime.runner",
    "store": "runtime.store runtime.projects",
    "studies.audit": "",
    "studies.posteriors": "",
    "training.canvases": "training.image_cache",
    "training.descent": "training.step",
    "training.probe": "training.linear_probe",
}

# A released name, and its name now.
NAMES = {
    "AccessoryTool": "ToolSettings",
    "AnyCondition": "Step",
    "AnyTool": "ToolSettings",
    "BoxTool": "BoxFilter",
    "Canvases": "ImageCache",
    "Cell": "Result",
    "Committee": "Ensemble",
    "Descent": "TrainStep",
    "ELSEWHERE": "EXTERNAL",
    "Entrant": "System",
    "Exportable": "SystemNetwork",
    "Finding": "AnnotationKind",
    "FittedTool": "Fitted",
    "GeometryTool": "ToolSettings",
    "GivenPictures": "GivenImages",
    "Lesson": "TrainingSample",
    "MaskTool": "AccessoryMasks",
    "Material": "TeacherData",
    "Picture": "ImageInput",
    "Pictures": "AuditedSet",
    "Probed": "LinearProbe",
    "RestoringStep": "Restore",
    "SERIES_COLUMNS": "GROUP_COLUMNS",
    "Scorer": "EnsembleMember",
    "Series": "SeedGroup",
    "Survey": "Inspection",
    "ToolStep": "BuiltInStep",
    "Trial": "OcclusionResult",
    "UnreadablePicture": "UnreadableImage",
    "Vote": "SystemMember",
    "Voter": "EnsembleMember",
    "Work": "ExperimentJobs",
    "adopt_pictures": "adopt_images",
    "adorn": "add_accessory",
    "bare_ids": "unoccluded_ids",
    "committee": "ensemble",
    "entrants": "systems",
    "failure_facts": "failure_attributes",
    "fit_probe": "fit_linear_probe",
    "gather_lessons": "gather_samples",
    "grade_fillings": "grade_inpaintings",
    "identification_work": "identification_jobs",
    "is_bare": "is_unoccluded",
    "is_picture": "is_image",
    "judge": "mask_status",
    "keep_bare": "keep_unoccluded",
    "list_pictures": "list_images",
    "occlusion_work": "occlusion_jobs",
    "picture_facts": "image_attributes",
    "pictures_among": "images_among",
    "prepare_pictures": "prepare_images",
    "read_picture": "read_image",
    "recognise": "detect_layout",
    "series_of": "seed_groups_of",
    "split_pictures": "split_images",
    "starter_config": "init_config",
    "starts_like_picture": "starts_like_image",
    "survey": "inspect_dataset",
    "verification_work": "verification_jobs",
}

# Released words for arguments and attributes, and the words that have taken their places.
WORDS = {
    "bare": "unoccluded",
    "entrants": "systems",
    "exhibits": "extras",
    "facts": "attributes",
    "findings": "annotations",
    "fitted": "folder",
    "judge": "identity_network",
    "lessons": "training_samples",
    "material": "teacher_data",
    "picture": "image",
    "pictures": "images",
    "scorers": "ensemble_members",
    "series": "seed_groups seed_group",
    "votes": "members",
}
# The released modules that kept their place, and only changed such words.
REWORDED = """
    data.subjects data.synthetic.hair recognizer.preparer recognizer.recognizer
    training.augmentation training.inputs training.segmenting models.dinov2 models.iresnet
    models.network models.own_network models.preprocessing models.projected models.refined
    models.segmenter models.timm_network models.vgg models.vit models.yolo
"""
_SPECIAL = ("__new__", "__init__", "__call__")


def _now(name: str) -> Any:
    return resolve_name(f"auricle.{name}")


def _load_inpainter(step: Any, model: Any = None, device: Any = None) -> Any:
    return _now("steps.registry:load_step")(step, model, device).args[0]


def _fit_tool(tool: Any, samples: Any, labels: Any, out: Any, **more: Any) -> None:
    _now("tools.registry:fit_tool")(tool, out, samples=samples, labels=labels, **more)


def _shards(config: Any, stage: str, name: str, settings: Any, parents: Any, context: Any) -> Any:
    job, total = _now("plan.jobs:Job"), config.datasets[context["dataset"]].shards
    return [
        job(stage, f"{name}-{n + 1}of{total}", settings, parents, {**context, "shard": (n, total)})
        for n in range(total)
    ]


# Released names that nothing has replaced one for one.
REMADE: dict[str, Any] = {
    "config.fitting_jobs:FILTERS": ("threshold", "max_area"),
    "config.fitting_jobs:NAMING": (
        *("fit_on", "condition", "source", "weights", "identity"),
        *("teacher", "mask", "box", "ears", "detectors", "bare_by"),
    ),
    "config.fitting_jobs:filters_of": lambda tool: tool.values_of(_now("config.kinds:Role").FILTER),
    "config.source_jobs:shards": _shards,
    "deocclusion.given:load_given": lambda tool, root: _now("tools.registry:load_tool")(tool, root),
    "deocclusion.steps:follow": lambda step, pixels, annotation, mask: _now(
        "steps.registry:follow_mask"
    )(step, pixels, [annotation], mask),
    "deocclusion.steps:load_inpainter": _load_inpainter,
    "geometry.steps:apply_step": lambda step, pixels, annotation: _now("steps.registry:load_step")(
        step
    )(pixels, annotation),
    "geometry.tools:fit_tool": _fit_tool,
}


def _add_context(job: Any) -> None:
    """`Job.context` was a dictionary of what the typed jobs' fields hold."""
    words = {"source": "of", "annotators": "detectors"}
    own, init = {each.name for each in fields(job)} - {"shard"}, job.__init__

    def context(self: Any) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {words.get(k, k): v for k, v in values.items() if k not in own and v is not None}

    def with_context(self: Any, *given: Any, context: Any = None, **named: Any) -> None:
        init(self, *given[:4], **named)
        if given[4:] or context is not None:
            vars(self)["context"] = given[4] if given[4:] else context

    job.__init__, job.context = with_context, cached_property(context)
    job.context.__set_name__(job, "context")


def _released_name(module: ModuleType, name: str) -> Any:
    place = module.__name__.removeprefix("auricle.")
    if f"{place}:{name}" in REMADE:
        return REMADE[f"{place}:{name}"]
    # Python asks for a submodule here first, and importing the homes for it could go in a circle.
    is_submodule = PathFinder.find_spec(name, vars(module).get("__path__", []))
    if not (name.startswith("__") or is_submodule or f"{place}.{name}" in MODULES):
        for home in [module, *map(_now, MODULES[place].split())]:
            if found := [each for each in (name, NAMES.get(name, name)) if each in vars(home)]:
                return vars(home)[found[0]]
    raise AttributeError(f"module '{module.__name__}' has no attribute '{name}'")


def _all_names(module: ModuleType) -> list[str]:
    """What `import *` takes from a module that has moved."""
    homes = map(_now, MODULES[module.__name__.removeprefix("auricle.")].split())
    names = [name for home in homes for name in vars(home) if not name.startswith("_")]
    return names + [old for old, new in NAMES.items() if new in names]


def _old_words(names: Collection[str]) -> dict[str, str]:
    pairs = ((old, new) for old, each in WORDS.items() for new in each.split())
    return {old: new for old, new in pairs if new in names and old not in names}


def _taking_old_words(function: Any) -> Any:
    if not (words := _old_words(signature(function).parameters)):
        return function

    @wraps(function)
    def call(*given: Any, **named: Any) -> Any:
        return function(*given, **{words.get(word, word): each for word, each in named.items()})

    return call


def _add_old_words(module: ModuleType) -> None:
    for name, value in list(vars(module).items()):
        if name.startswith("_") or getattr(value, "__module__", None) != module.__name__:
            continue
        if isfunction(value):
            setattr(module, name, _taking_old_words(value))
        elif isclass(value):
            members = dict(vars(value))
            for old, new in _old_words([*members, *get_annotations(value)]).items():
                setattr(value, old, property(attrgetter(new)))
            for each, member in members.items():
                member = getattr(member, "__func__", member) if each == "__new__" else member
                if isfunction(member) and (each[0] != "_" or each in _SPECIAL):
                    setattr(value, each, _taking_old_words(member))


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.removeprefix("auricle.")
        if self.path:
            super().exec_module(module)
            _add_old_words(module)
        else:
            vars(module)["__all__"] = _all_names(module)
        if name in MODULES:
            vars(module)["__getattr__"] = partial(_released_name, module)
        if name == "plan.jobs":
            _add_context(module.Job)


class ReleasedNames:
    """The import hook, for `sys.meta_path`."""

    _modules = frozenset([*MODULES, *" ".join(MODULES.values()).split(), *REWORDED.split()])

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        """Load a module that has released names, or make up one that has moved."""
        package, _, within = name.partition(".")
        if package != "auricle" or within not in self._modules:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # the latter is a folder that caches left behind
            return ModuleSpec(name, _Loader(name, ""), is_package=True)
        spec.loader = _Loader(name, spec.origin)
        return spec
