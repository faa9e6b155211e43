"""Where a model looks when it is right and when it is wrong (Tables 3 and 4 of the paper)."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pytorch_grad_cam import GradCAM, HiResCAM
from pytorch_grad_cam.utils.model_targets import ClassifierOutputTarget
from torch import Tensor

from auricle.data.image_set import ImageSet, write_image_set
from auricle.metrics.cmc import true_ranks
from auricle.models import Network
from auricle.models.linear_probe import LinearProbe
from auricle.models.saving import load_model
from auricle.studies.posteriors import Posteriors
from auricle.training.inputs import as_input

_EXAMPLES = 4  # of each kind
_CANDIDATES = 24  # right answers among which the peripheral ones are sought
_MARGIN = 0.2  # of the canvas on each side, which counts as its periphery


def write_gradcam(fitted: Path, images: ImageSet, out: Path, device: torch.device) -> ImageSet:
    """An image set of canvases, each with its heat as a fourth channel, and with a `kind`:
    `right`, `wrong`, or `peripheral` for the right answers with most heat near the edges."""
    model, card = load_model(fitted)
    posteriors = Posteriors.load(fitted)
    is_right = true_ranks(posteriors.probabilities, posteriors.truth) == 1
    shuffled = np.random.default_rng(0).permutation(len(is_right))
    right = shuffled[is_right[shuffled]][:_CANDIDATES]
    shown = np.concatenate([right, shuffled[~is_right[shuffled]][:_EXAMPLES]])

    canvases = card.preprocessing.place(images[image_id] for image_id in posteriors.ids[shown])
    answers = posteriors.probabilities[shown].argmax(1)
    heat = heat_maps(model.on(device), as_input(canvases, card.preprocessing, device), answers)
    others = range(len(right))[_EXAMPLES:]
    kinds = {
        "right": list(range(len(right))[:_EXAMPLES]),
        "wrong": list(range(len(right), len(shown))),
        "peripheral": sorted(others, key=lambda i: -peripheral_share(heat[i]))[:_EXAMPLES],
    }
    panels = np.concatenate(
        [canvases.permute(0, 2, 3, 1).numpy(), (heat[..., None] * 255).astype(np.uint8)], axis=3
    )
    subjects = posteriors.classes[posteriors.truth[shown]]
    return write_image_set(
        out,
        (
            (
                {
                    "id": posteriors.ids[shown[i]],
                    "subject": subjects[i],
                    "answer": posteriors.classes[answers[i]],
                    "kind": kind,
                },
                panels[i],
            )
            for kind, members in kinds.items()
            for i in members
        ),
    )


def heat_maps(model: Network, inputs: Tensor, classes: NDArray[np.intp]) -> NDArray[np.float32]:
    """Grad-CAM of each input for its class, from 0 to 1 and at the input's size."""
    method = _ProbeCam if isinstance(model, LinearProbe) else GradCAM
    targets = [ClassifierOutputTarget(int(number)) for number in classes]
    with method(model, [model.cam_layer()], model.as_map) as cam:
        # Frozen layers pass a gradient on only if their input asks for one.
        return cam(inputs.clone().requires_grad_(), targets)


class _ProbeCam(HiResCAM):
    """A probe has weights for each place, which Grad-CAM would average away, and it answers by
    how an image differs from the usual one. The batch's mean stands in for that."""

    def get_cam_image(
        self, inputs: Any, layer: Any, targets: Any, activations: Any, *rest: Any
    ) -> Any:
        return super().get_cam_image(
            inputs, layer, targets, activations - activations.mean(0), *rest
        )


def peripheral_share(heat: NDArray[np.float32]) -> float:
    """The share of a heat map's total that lies in the image's margin."""
    rows, columns = (round(side * _MARGIN) for side in heat.shape)
    total = heat.sum()
    return float(1 - heat[rows:-rows, columns:-columns].sum() / total) if total else 0.0
