"""Fitting a ridge classifier on a frozen backbone. Every choice rests on training images."""

import logging
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from auricle.config.recipes import Recipe
from auricle.data.decoding import Pixels
from auricle.errors import AuricleError
from auricle.models import Network
from auricle.models.descriptors import Descriptor
from auricle.models.linear_probe import LinearProbe, pool_to_grid
from auricle.models.preprocessing import Preprocessing
from auricle.models.saving import load_model
from auricle.progress import with_progress
from auricle.training.feature_cache import BATCH, FeatureCache
from auricle.training.inputs import as_input, predict
from auricle.training.ridge import DualRidge

log = logging.getLogger(__name__)

_SCALES = torch.logspace(0, 3, 61, dtype=torch.float64)  # inverse temperatures to try
_MAX_ROWS = 20_000  # the fit holds rows × rows numbers


class Ridge(NamedTuple):
    """A fitted ridge classifier, the features that it reads, and all that were tried."""

    stage: int
    grid: int
    weight: Tensor
    bias: Tensor
    trials: pd.DataFrame


@torch.no_grad()
def fit_linear_probe(
    backbone: Network,
    canvases: Tensor,
    labels: Tensor,
    recipe: Recipe,
    preprocessing: Preprocessing,
    cache: Path | None = None,
) -> tuple[LinearProbe, pd.DataFrame]:
    """The classifier with the lowest held-out log-loss, and the table of all that were tried.

    `cache` is a folder in which jobs share the backbone's features.
    """
    views = 1 + recipe.probe.mirror + recipe.probe.augmented_copies
    _require_few(len(canvases) * views)
    features = _features(backbone, canvases, recipe, preprocessing, cache)
    ridge = fit_ridge(features, labels, views, recipe.probe.penalties)
    if isinstance(backbone, Descriptor) and backbone.is_control:
        ridge = _or_nearest_mean(ridge, features, labels, views)
    model = LinearProbe(backbone, ridge.stage, ridge.grid, *reversed(ridge.weight.shape))
    model.classifier.load_state_dict({"weight": ridge.weight, "bias": ridge.bias})
    return model.to(next(backbone.parameters()).device).eval(), ridge.trials


def probe_predictor(
    fitted: Path, device: torch.device, recipe: Recipe, cache: Path | None
) -> Callable[[Sequence[Pixels]], Tensor]:
    """A saved linear probe, from images to logits. It shares the features in the folder `cache`."""
    model, card = load_model(fitted)
    assert isinstance(model, LinearProbe)
    features = FeatureCache(model.on(device).backbone, recipe.probe, cache)

    def logits(inputs: Tensor) -> Tensor:
        return model.classifier(pool_to_grid(features(inputs)[model.stage], model.grid))

    return lambda images: predict(logits, images, card.preprocessing, device)


def fit_ridge(
    candidates: Mapping[tuple[int, int], Tensor],
    labels: Tensor,
    views: int,
    penalties: Sequence[float],
) -> Ridge:
    """Fit the ridge classifier with the lowest held-out log-loss.

    `candidates` are features by stage and grid, with `views` rows for each label.
    """
    _require_few(len(labels) * views)
    targets = F.one_hot(labels).repeat_interleave(views, dim=0)
    trials: list[dict[str, float]] = []
    for (stage, grid), features in candidates.items():
        ridge = DualRidge(features, targets, views)
        for penalty in penalties:
            scores = ridge.held_out(penalty * ridge.variance)[::views]
            trial = {
                "stage": stage,
                "grid": grid,
                "penalty": penalty,
                **_fit_quality(scores, labels),
            }
            if all(trial["log_loss"] < earlier["log_loss"] for earlier in trials):
                best, (weight, bias) = trial, ridge.solve(penalty * ridge.variance)
            trials.append(trial)
    log.info("Chose %s", ", ".join(f"{name} {value:.4g}" for name, value in best.items()))
    scaled = weight * best["scale"], bias * best["scale"]
    return Ridge(int(best["stage"]), int(best["grid"]), *scaled, pd.DataFrame(trials))


def _or_nearest_mean(
    ridge: Ridge, candidates: Mapping[tuple[int, int], Tensor], labels: Tensor, views: int
) -> Ridge:
    """The ridge classifier, or the nearest class mean if its held-out log-loss is lower.

    People's colours may lie along one line from dark to light, where a ridge classifier never
    names those in the middle. The means' trials have no `penalty`.
    """
    counts = labels.bincount()
    others = (counts[labels] - 1).clamp(min=1)[:, None]
    for (stage, grid), features in candidates.items():
        by_image = features.unflatten(0, (-1, views))
        plain, images = by_image[:, 0], by_image.mean(1)
        sums = images.new_zeros(len(counts), images.shape[1]).index_add(0, labels, images)
        means = sums / counts[:, None]
        own = (plain - (sums[labels] - images) / others).square().sum(1)  # with it left out
        distances = torch.cdist(plain, means).square().scatter(1, labels[:, None], own[:, None])
        spread = 2 * float(own.median().clamp(min=1e-6))
        trial = {"stage": stage, "grid": grid, **_fit_quality(-distances / spread, labels)}
        trials = pd.concat([ridge.trials, pd.DataFrame([trial])], ignore_index=True)
        if trial["log_loss"] < ridge.trials["log_loss"].min():
            log.info("The nearest class mean is better, with a log-loss of %.4g", trial["log_loss"])
            scale = trial["scale"] / spread
            ridge = Ridge(stage, grid, 2 * scale * means, -scale * means.square().sum(1), trials)
        else:
            ridge = ridge._replace(trials=trials)
    return ridge


def _require_few(rows: int) -> None:
    if rows > _MAX_ROWS:
        raise AuricleError(
            f"A probe takes at most {_MAX_ROWS:,} images and copies, and this one has {rows:,}. "
            "Use fewer copies or a part of the dataset, or `strategy: feature_extraction`."
        )


def _features(
    backbone: Network,
    canvases: Tensor,
    recipe: Recipe,
    preprocessing: Preprocessing,
    cache: Path | None = None,
) -> dict[tuple[int, int], Tensor]:
    """By stage and grid, a row for each view of each image, with its plain view first."""
    device = next(backbone.eval().parameters()).device
    shared, own = (FeatureCache(backbone, recipe.probe, each) for each in (cache, None))
    # No other job has the copies that this one's seed draws.
    copies = [shared if recipe.probe.same_copies else own] * recipe.probe.augmented_copies
    sources = [shared] * (1 + recipe.probe.mirror) + copies

    def same_copy(canvas: Tensor, number: int) -> Tensor:
        torch.default_generator.manual_seed(zlib.crc32(canvas.numpy().tobytes(), number))
        return as_input(canvas[None], preprocessing, canvas.device, recipe.augmentation)

    def views(batch: Tensor) -> Iterator[Tensor]:
        yield (plain := as_input(batch, preprocessing, device))
        if recipe.probe.mirror:
            yield plain.flip(3)
        for number in range(recipe.probe.augmented_copies):
            if recipe.probe.same_copies:
                yield torch.cat([same_copy(each, number) for each in batch]).to(device)
            else:
                yield as_input(batch, preprocessing, device, recipe.augmentation)

    found: dict[tuple[int, int], list[Tensor]] = {}
    # Many images at once, so that those which the cache lacks fill whole batches.
    for many in with_progress(canvases.split(8 * BATCH), "Features"):
        drawn = zip(*(list(views(batch)) for batch in many.split(BATCH)), strict=True)
        by_view = [source(torch.cat(view)) for source, view in zip(sources, drawn, strict=True)]
        for stage in by_view[0]:
            maps = torch.stack([each[stage] for each in by_view], dim=1).flatten(0, 1)
            for grid in sorted({min(grid, maps.shape[2]) for grid in recipe.probe.grids}):
                found.setdefault((stage, grid), []).append(pool_to_grid(maps, grid).cpu())
    return {candidate: torch.cat(found.pop(candidate)) for candidate in list(found)}


def _fit_quality(scores: Tensor, labels: Tensor) -> dict[str, float]:
    # A subject with one image can't be found once it is left out.
    findable = labels.bincount()[labels] > 1
    if not findable.any():
        raise AuricleError(
            "A probe needs a subject with two training images, to choose its settings by. "
            "Lower `test_fraction`, or use `strategy: feature_extraction`."
        )
    scores, labels = scores[findable], labels[findable]
    losses = torch.stack([F.cross_entropy(scale * scores, labels) for scale in _SCALES])
    return {
        "scale": float(_SCALES[losses.argmin()]),
        "log_loss": float(losses.min()),
        "accuracy": float((scores.argmax(1) == labels).float().mean()),
    }
