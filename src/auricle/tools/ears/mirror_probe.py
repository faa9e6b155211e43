"""The direction in a frozen backbone's features that tells a left ear from its mirror."""

from collections.abc import Sequence

import torch
from torch import Tensor

from auricle.config.tools import MirrorProbe
from auricle.data.decoding import Pixels
from auricle.errors import AuricleError
from auricle.models import Network
from auricle.models.linear_probe import LinearProbe, pool_to_grid
from auricle.models.preprocessing import Preprocessing
from auricle.training.augmentation import draw_warps, recolor, warp
from auricle.training.inputs import INFERENCE_BATCH

_WHOLE_MAP = 1024  # a grid finer than any map's
_ROUNDS = 4
_TRUSTED_SHARE = 0.8  # of the images of unknown side, in each round
_TYPICAL_LOGIT = 6.0  # the score that the fit aims at: a confidence of 99.75%


@torch.no_grad()
def fit_mirror_probe(
    tool: MirrorProbe,
    backbone: Network,
    lefts: Sequence[Pixels],
    unknown: Sequence[Pixels],
    preprocessing: Preprocessing,
) -> LinearProbe:
    """Fit the direction in a backbone's features that tells left ears from right ones.

    Images of unknown side join the fit under the side that it gives them, which carries what studio
    shots teach over to other kinds of image.
    """
    differences = _differences(tool, backbone, [*lefts, *unknown], preprocessing)
    known, unlabelled = differences[: len(lefts)], differences[len(lefts) :]
    # The mean is the better first guess, since a closer fit to the known images travels worse.
    direction = known[:, 0].mean(0) if unknown else _ridge(known)
    for _ in range(_ROUNDS if unknown else 0):
        scores = unlabelled[:, 0] @ direction
        trusted = scores.abs() >= scores.abs().quantile(1 - _TRUSTED_SHARE)
        as_lefts = unlabelled[trusted] * scores[trusted].sign().view(-1, 1, 1)
        direction = _ridge(torch.cat([known, as_lefts]))
    model = LinearProbe(backbone, tool.stage, _WHOLE_MAP, len(direction), 1)
    weight = direction[None] * _TYPICAL_LOGIT
    model.classifier.load_state_dict({"weight": weight, "bias": torch.zeros(1)})
    return model


def _differences(
    tool: MirrorProbe, backbone: Network, images: Sequence[Pixels], preprocessing: Preprocessing
) -> Tensor:
    """Features minus the mirror's, as images × 2 × features: plain, and an augmented copy."""
    device = next(backbone.parameters()).device
    unflipped = tool.augmentation.without_flip()

    def features(batch: Tensor) -> Tensor:
        maps = backbone.feature_maps(preprocessing.normalize(batch))
        if not -len(maps) <= tool.stage < len(maps):
            raise AuricleError(f"The model has {len(maps)} stages. Lower the tool's `stage`.")
        return pool_to_grid(maps[tool.stage], _WHOLE_MAP).cpu()

    found = []
    for canvases in preprocessing.place(images).split(INFERENCE_BATCH):
        plain = canvases.to(device) / 255
        # Without turned copies, the way that an ear leans would pass for its side.
        copy = recolor(warp(plain, draw_warps(plain, unflipped), None), unflipped)
        found.append(torch.stack([features(v) - features(v.flip(3)) for v in (plain, copy)], dim=1))
    return torch.cat(found)


def _ridge(differences: Tensor) -> Tensor:
    """The direction on which each difference scores about 1. By symmetry it has no intercept."""
    rows = differences.flatten(0, 1)
    kernel = rows @ rows.T
    penalty = kernel.diagonal().mean() * torch.eye(len(rows))
    return torch.linalg.solve(kernel + penalty, torch.ones(len(rows))) @ rows
