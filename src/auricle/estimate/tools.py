"""Measuring tools and steps: fitting them from random weights, and running them on images."""

from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import numpy as np

from auricle.config import accessory_tools as accessories
from auricle.config import conditions
from auricle.config.recipes import Optimization
from auricle.config.tools import EarLocator, MirrorProbe, SideNetwork, Student, ToolSettings
from auricle.data.image_set import ImageSet, write_image_set
from auricle.estimate import stand_ins
from auricle.estimate.rig import Rig
from auricle.estimate.steps import Course, Steps, time_steps
from auricle.plan.workload import network_size
from auricle.steps.registry import load_step
from auricle.tools.accessories.annotations import boxes_annotation
from auricle.tools.accessories.composites import add_accessory
from auricle.tools.accessories.samples import TeacherData
from auricle.tools.ears.boxes import EDGES
from auricle.tools.ears.locator import fit_locator
from auricle.tools.ears.sides import fit_sides
from auricle.tools.interface import Annotation, singly
from auricle.tools.registry import load_tool
from auricle.training.segmenting import fit_segmenter

_AccessoryTool = accessories.FastMasker | accessories.Yolo | accessories.EarDiffusion
TrainedTool = SideNetwork | Student | EarLocator | _AccessoryTool

_PROBED_IMAGES = 16
_EAR_BOX = (0.2, 0.2, 0.8, 0.8)
_TEACHER = accessories.GivenAccessoryBoxes(kind="given_accessory_boxes")
_FOUND = boxes_annotation(np.array([[*stand_ins.ACCESSORY_BOX, 1.0]]))


class Fit(NamedTuple):
    """A tool's fitting. Its folder lasts as long as the scratch folder."""

    steps: Steps
    folder: Path
    gpu_bytes: int | None


class Pace(NamedTuple):
    """A tool or step at work."""

    load: float  # seconds
    per_image: float
    gpu_bytes: int | None


def measure_mirror_probe(rig: Rig, tool: MirrorProbe) -> Fit:
    """Its fit on two numbers of images, which tells building the network from using it."""
    folder = Path(mkdtemp(dir=rig.scratch))

    def seconds(count: int) -> float:
        samples = [stand_ins.image_set(folder / "images", count)]
        return rig.seconds(lambda: fit_sides(tool, samples, folder / "fitted", device=rig.device))

    first, few, more = seconds(2), seconds(2), seconds(2 + _PROBED_IMAGES)
    steps = Steps(0.0, max(0.0, more - few) / _PROBED_IMAGES, first, _PROBED_IMAGES, 0.0)
    return Fit(steps, folder / "fitted", rig.peak_gpu_bytes())


def measure_fit(rig: Rig, tool: TrainedTool, course: Course) -> Fit:
    """A few steps of a tool's training."""
    folder = Path(mkdtemp(dir=rig.scratch))
    (out := folder / "fitted").mkdir()

    def fit(training: Optimization, count: int) -> Path:
        images = stand_ins.image_set(folder / "images", count)
        _fit(rig, tool.model_copy(update={"training": training}), images, out)
        return out

    has_formula = not isinstance(tool, accessories.Yolo | accessories.EarDiffusion)
    size = network_size(tool.model, tool.canvas) if has_formula else None  # type: ignore[union-attr]
    views = 2 if isinstance(tool, SideNetwork) else 1
    steps = time_steps(rig, fit, tool.training, course, size, views=views)
    return Fit(steps, out, rig.peak_gpu_bytes())


def _fit(rig: Rig, tool: TrainedTool, images: ImageSet, out: Path) -> None:
    match tool:
        case SideNetwork():
            fit_sides(tool, [images], out, device=rig.device)
        case EarLocator():
            box = dict(zip(EDGES, np.multiply(_EAR_BOX, 2 * stand_ins.SMALL), strict=True))
            boxes = (({"id": each, "status": "ok"} | box, None) for each in images.ids)
            labels = write_image_set(out.with_name("labels"), boxes)
            fit_locator(tool, [images], [labels], out, device=rig.device)
        case accessories.Yolo():
            from auricle.tools.accessories.yolo import fit_yolo

            found = (({"id": each} | _FOUND.attributes, None) for each in images.ids)
            labels = write_image_set(out.with_name("labels"), found)
            plain = tool.model_copy(update={"composites": 0, "min_confidence": 0})
            fit_yolo(plain, TeacherData([_TEACHER], [images], [labels], []), out, device=rig.device)
        case accessories.EarDiffusion():
            from auricle.tools.accessories.ear_diffusion import fit_ear_diffusion

            fit_ear_diffusion(tool, [images], out, device=rig.device)
        case _:
            masked = [(images[each], stand_ins.ear(stand_ins.SMALL)[1]) for each in images.ids]
            fit_segmenter(tool, masked, out, device=rig.device, weights=None, checkpoint=None)


def measure_composites(rig: Rig, canvas: tuple[int, int]) -> float:
    """Seconds to draw an accessory onto an ear."""
    (pixels, mask), rng = stand_ins.ear(canvas), np.random.default_rng(0)
    return rig.per_image(lambda count: [add_accessory(pixels, mask, rng) for _ in range(count)])


def measure_tool(rig: Rig, tool: ToolSettings, folder: Path | None, size: tuple[int, int]) -> Pace:
    """A tool on images of this size, each of unknown side and with one accessory."""
    loaded, detectors = [], [(_TEACHER, singly(lambda *_: _FOUND))]
    load = rig.seconds(lambda: loaded.append(load_tool(tool, folder, rig.device, detectors)))
    pixels, _ = stand_ins.ear(size)
    per_image = rig.per_image(lambda count: loaded[0]([{"id": "0"}] * count, [pixels] * count))
    return Pace(load, per_image, rig.peak_gpu_bytes())


def measure_step(
    rig: Rig, step: conditions.Step, folder: Path | None, size: tuple[int, int]
) -> Pace:
    """A condition's step on images of this size, where each has something to be done to it."""
    pixels, mask = stand_ins.ear(size)
    if isinstance(step, conditions.Restore):
        mask, step = stand_ins.accessory_mask(size), step.model_copy(update={"gate": None})
    edges = np.multiply(_EAR_BOX, 2 * size).tolist()
    attributes = {"status": "ok", "confidence": 1.0, **dict(zip(EDGES, edges, strict=True))}
    found, loaded = [Annotation(attributes, mask.astype(np.uint8))] * len(step.annotators), []
    load = rig.seconds(lambda: loaded.append(load_step(step, folder, rig.device)))
    per_image = rig.per_image(lambda count: [loaded[0](pixels, *found) for _ in range(count)])
    return Pace(load, per_image, rig.peak_gpu_bytes() if folder else None)
