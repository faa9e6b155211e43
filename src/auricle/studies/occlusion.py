"""Choosing unoccluded images, and scoring masks and inpaintings against a known truth."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from auricle.config.tools import ToolSettings
from auricle.data.image_set import ImageSet, copy_images
from auricle.errors import AuricleError
from auricle.tools.accessories.annotations import unoccluded_ids
from auricle.tools.masks import iou

log = logging.getLogger(__name__)


def keep_unoccluded(
    images: ImageSet, annotations: ImageSet, finder: ToolSettings, out: Path
) -> ImageSet:
    """Write the image set of those images in which a tool is sure that there is no accessory."""
    chosen = images.manifest[
        images.manifest["id"].isin(unoccluded_ids(images, annotations, finder))
    ]
    if len(chosen) < 2:
        raise AuricleError(
            f"Only {len(chosen)} of {len(images)} images are clearly unoccluded to the `bare_by` "
            "tool. Raise its `threshold`, or take more `pictures`."
        )
    if not chosen["subject"].duplicated().any():
        raise AuricleError(
            f"No two of the {len(chosen)} unoccluded images show one subject. Raise "
            "`pictures` to several for each subject."
        )
    log.info("%d of %d images are unoccluded", len(chosen), len(images))
    return copy_images(images, chosen, out)


def grade_masks(masks: ImageSet, truth: ImageSet) -> dict[str, float | None]:
    """Score found accessory masks against the true ones.

    The IoU counts the images that have an accessory, whether it was found or not.
    """
    pairs = ((masks[each] > 0, truth[each] > 0) for each in masks.ids)
    table = pd.DataFrame(
        [(true.any(), ours.any(), (ours & true).any(), iou(ours, true)) for ours, true in pairs],
        columns=["adorned", "marked", "found", "iou"],
    )
    occluded, unoccluded = table[table["adorned"]], table[~table["adorned"]]
    return {
        "adorned": len(occluded),
        "bare": len(unoccluded),
        "found": _mean(occluded["found"]),
        "iou": _mean(occluded["iou"]),
        "bare_marked": _mean(unoccluded["marked"]),
    }


def grade_inpaintings(
    images: ImageSet, clean: ImageSet, truth: ImageSet
) -> dict[str, float | None]:
    """The mean absolute error inside the true mask, in grey levels. Images weigh alike."""
    if any(images[each].shape != clean[each].shape for each in images.ids):
        return {"error": None}  # a user's step has changed their size
    errors = [
        np.abs(images[each].astype(int) - clean[each])[mask].mean()
        for each in images.ids
        if (mask := truth[each] > 0).any()
    ]
    return {"error": _mean(pd.Series(errors))}


def _mean(values: pd.Series) -> float | None:
    return float(values.mean()) if len(values) else None
