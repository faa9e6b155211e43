"""Loading any of auricle's own steps, and following true accessory masks through one."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from auricle.config import conditions
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row, pixel_digest, write_image_set
from auricle.steps.interface import Apply, apply_step
from auricle.tools.accessories.annotations import known_annotation
from auricle.tools.accessories.composites import Composite, occlude
from auricle.tools.accessories.inpainting import Inpainter, blank, restore, telea
from auricle.tools.interface import Annotation, annotations_by_id
from auricle.tools.masks import Mask

if TYPE_CHECKING:
    import torch


def load_step(
    step: conditions.BuiltInStep, model: Path | None = None, device: "torch.device | None" = None
) -> Apply:
    """`model` and `device` are for the steps that run a network."""
    if isinstance(step, conditions.GeometryStep):
        return partial(apply_step, step)
    if isinstance(step, conditions.Occlude):
        return partial(_apply_occlusion, step)
    return partial(restore, load_inpainter(step, model, device), step.gate)


def load_inpainter(
    step: conditions.RestoringStep, model: Path | None = None, device: "torch.device | None" = None
) -> Inpainter:
    if isinstance(step, conditions.Blank):
        return blank
    if isinstance(step, conditions.OpenCv):
        return partial(telea, radius=step.radius)
    assert model is not None and device is not None
    from auricle.steps.diffusion import load_lama, load_pipeline

    if isinstance(step, conditions.Lama):
        return load_lama(model, device)
    if step.is_pipeline:
        return load_pipeline(step, model, device)
    from auricle.tools.accessories.ear_diffusion import load_ear_diffusion

    return load_ear_diffusion(step, model, device)


def follow(
    step: conditions.AnyCondition, pixels: Pixels, annotation: Annotation, mask: Mask
) -> Mask:
    """Where the accessories are after a step, given where they were in `pixels`."""
    if isinstance(step, conditions.GeometryStep):
        return apply_step(step, mask.astype(np.uint8) * 255, annotation)[1] > 127
    if isinstance(step, conditions.Occlude) and (drawn := _occluded(step, pixels, annotation)):
        return mask | drawn.mask
    return mask


def carry_masks(
    step: conditions.AnyCondition,
    images: ImageSet,
    annotations: ImageSet,
    masks: ImageSet | None,
    out: Path,
) -> ImageSet:
    """`follow` for a whole set. Without `masks`, its images were unoccluded."""
    found: Callable[[str], Annotation] = annotations_by_id(annotations)

    def carried() -> Iterator[tuple[Row, Pixels | None]]:
        for image_id in images.ids:
            pixels = images[image_id]
            before = masks[image_id] > 0 if masks else np.zeros(pixels.shape[:2], bool)
            after = follow(step, pixels, found(image_id), before)
            attributes, mask = known_annotation(after)
            yield {"id": image_id} | attributes, mask

    return write_image_set(out, carried())


def _apply_occlusion(
    step: conditions.Occlude, pixels: Pixels, annotation: Annotation
) -> tuple[dict[str, Any], Pixels]:
    if drawn := _occluded(step, pixels, annotation):
        return {"status": "ok"}, drawn.pixels
    status = annotation.attributes["status"]
    return {"status": "ear_too_small" if status == "ok" else status}, pixels


def _occluded(step: conditions.Occlude, pixels: Pixels, annotation: Annotation) -> Composite | None:
    """The same for the same image, wherever and in whatever order it comes."""
    if annotation.attributes["status"] != "ok" or annotation.mask is None:
        return None
    rng = np.random.default_rng([step.seed, int(pixel_digest(pixels), 16)])
    return occlude(pixels, annotation.mask > 0, step.cover, rng)
