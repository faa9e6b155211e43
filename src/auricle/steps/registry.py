"""Loading any built-in step, and following true accessory masks through one."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from auricle.config.conditions import Step
from auricle.data.decoding import Pixels
from auricle.data.image_set import ImageSet, Row, write_image_set
from auricle.steps.interface import Apply
from auricle.tools.accessories.annotations import known_annotation
from auricle.tools.interface import Annotation, annotations_by_id
from auricle.tools.masks import Mask

if TYPE_CHECKING:
    import torch


def load_step(step: Step, model: Path | None = None, device: "torch.device | None" = None) -> Apply:
    """Make a step ready to apply. `model` and `device` are for one that runs a network."""
    return _module(step).load(step, *([model, device] if step.has_model else []))


def follow_mask(step: Step, pixels: Pixels, annotations: Sequence[Annotation], mask: Mask) -> Mask:
    """Where the accessories are after a step, given where they were in `pixels`."""
    if step.moves_pixels:
        return load_step(step)(mask.astype(np.uint8) * 255, *annotations)[1] > 127
    added = _module(step).added_mask(step, pixels, *annotations) if step.adds_accessories else None
    return mask if added is None else mask | added


def carry_masks(
    step: Step,
    images: ImageSet,
    annotations: ImageSet | Sequence[ImageSet],
    masks: ImageSet | None,
    out: Path,
) -> ImageSet:
    """Follow a whole set's masks through a step. Without `masks`, its images were unoccluded."""
    sets = [annotations] if isinstance(annotations, ImageSet) else annotations
    lookups = [annotations_by_id(each) for each in sets]

    def carried() -> Iterator[tuple[Row, Pixels | None]]:
        for image_id in images.ids:
            pixels = images[image_id]
            before = masks[image_id] > 0 if masks else np.zeros(pixels.shape[:2], bool)
            after = follow_mask(step, pixels, [found(image_id) for found in lookups], before)
            attributes, mask = known_annotation(after)
            yield {"id": image_id} | attributes, mask

    return write_image_set(out, carried())


def _module(step: Step) -> ModuleType:
    return import_module(f"{__package__}.{step.step}")
