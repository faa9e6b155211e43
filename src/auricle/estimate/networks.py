"""Measuring a recogniser: its training or its linear probe, and its inference."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd
import torch

from auricle.config.recipes import Recipe
from auricle.estimate import stand_ins
from auricle.estimate.rig import Rig
from auricle.estimate.steps import Course, Steps, neutral, time_steps
from auricle.models import build_model
from auricle.models.linear_probe import pool_to_grid
from auricle.models.preprocessing import stretched_for
from auricle.models.projected import Projected
from auricle.models.saving import load_model
from auricle.plan.workload import Count, network_size
from auricle.store.cleaning import size_of
from auricle.studies.embedding import fit_embedder
from auricle.studies.identification import fit_identifier
from auricle.training.inputs import as_input, predict
from auricle.training.linear_probe import fit_linear_probe, fit_ridge

_PROBED_IMAGES = 8
_RIDGE_ROWS, _NARROW, _WIDE = 1024, 16, 8192


class Inference(NamedTuple):
    """A saved network at work."""

    load: float  # seconds
    per_image: float
    outputs: int
    canvas: tuple[int, int]
    saved_bytes: int
    gpu_bytes: int | None
    before_projection: int = 0  # the backbone's outputs, if a projection follows it


class Trained(NamedTuple):
    """A network's training, and what comes of it."""

    steps: Steps
    inference: Inference
    gpu_bytes: int | None


class Probing(NamedTuple):
    """A linear probe's backbone."""

    setup: float  # seconds
    per_image: float  # for all its views
    per_tested: float
    widths: list[int]  # of each candidate's features
    saved_bytes: int
    gpu_bytes: int | None


class _RandomStart(Recipe):
    """Any strategy on random weights, which take as long as pretrained ones."""

    @property
    def pretrained(self) -> bool:
        return False


def alike(recipe: Recipe) -> Recipe:
    """One recipe for all whose steps take the same time."""
    strategy = "scratch" if recipe.strategy == "fine_tuning" else recipe.strategy
    # A few steps have no validation, and are timed at the full size with every layer learning.
    whole_run: dict[str, object] = {"validate_every": None, "keep_best": False, "patience": None}
    whole_run |= {"grow_from": 1.0, "freeze_epochs": 0, "head_learning_rate": None}
    whole_run |= {"start_from": None, "teacher": None}
    return neutral(recipe).model_copy(update={"strategy": strategy, **whole_run})


def measure_training(rig: Rig, stage: str, model: str, recipe: Recipe, course: Course) -> Trained:
    """A few steps of a `learn` or `identify` job, and inference with the saved network."""
    with TemporaryDirectory(dir=rig.scratch) as scratch:
        out = Path(scratch, "fitted")

        def fit(given: Recipe, count: int) -> Path:
            given = _RandomStart.model_construct(**dict(given))
            images = stand_ins.image_set(Path(scratch, "images"), count + 1)
            rows, device = images.manifest, rig.device
            if stage == "learn":
                fit_embedder(
                    images, rows[:count], out, model=model, recipe=given, seed=0, device=device
                )
            else:
                split = rows.assign(role=["train"] * count + ["test"])
                fit_identifier(images, split, out, model=model, recipe=given, seed=0, device=device)
            return out

        if recipe.strategy == "frozen":
            steps = Steps(0.0, 0.0, rig.seconds(lambda: fit(recipe, 2)), course.step_size, 0.0)
        else:
            size = network_size(model, recipe.canvas)
            is_frozen = recipe.strategy == "feature_extraction"
            steps = time_steps(rig, fit, recipe, course, size, is_frozen=is_frozen)
        peak = rig.peak_gpu_bytes()
        rig.tidy()
        return Trained(steps, _inference(rig, out), peak)


def _inference(rig: Rig, fitted: Path) -> Inference:
    loaded = []
    load = rig.seconds(lambda: loaded.append(load_model(fitted)))
    ((network, card),), (pixels, _) = loaded, stand_ins.ear(stand_ins.SMALL)
    network.on(rig.device)

    def outputs(count: int) -> torch.Tensor:
        return predict(network, [pixels] * count, card.preprocessing, rig.device)

    per_image, width = rig.per_image(outputs), network.num_features
    saved, peak = size_of(fitted), rig.peak_gpu_bytes()
    unprojected = network.backbone.num_features if isinstance(network, Projected) else 0
    return Inference(load, per_image, width, network.canvas, saved, peak, unprojected)


@torch.no_grad()
def measure_probe(rig: Rig, model: str, recipe: Recipe) -> Probing:
    """A linear probe on a few images, where nearly all the time goes to their features."""
    built = []
    setup = rig.seconds(
        lambda: built.append(
            build_model(model, 0, recipe.canvas, None, recipe.model_options).on(rig.device)
        )
    )
    network = built[0].eval()
    preprocessing = stretched_for(network)
    with TemporaryDirectory(dir=rig.scratch) as scratch:
        images = stand_ins.image_set(Path(scratch), _PROBED_IMAGES)
        pixels = [images[each].copy() for each in images.ids]
    canvases, labels = preprocessing.place(pixels), torch.arange(_PROBED_IMAGES) % 2
    maps = network.feature_maps(as_input(canvases[:1], preprocessing, rig.device))
    tried: list[pd.DataFrame] = []

    def fit() -> None:
        tried.append(fit_linear_probe(network, canvases, labels, recipe, preprocessing)[1])

    per_tested = rig.per_image(
        lambda count: predict(network, pixels[:1] * count, preprocessing, rig.device)
    )
    seconds = min(rig.seconds(fit) for _ in range(2))
    candidates = tried[0][["stage", "grid"]].drop_duplicates().itertuples(index=False)
    widths = [pool_to_grid(maps[stage], grid).shape[1] for stage, grid in candidates]
    # `measure_ridge` counts the ridges, at their real size.
    few = {(n, 1): torch.randn(_PROBED_IMAGES, _NARROW) for n in range(len(widths))}
    seconds -= rig.seconds(lambda: fit_ridge(few, labels, 1, recipe.probe.penalties))
    per_image = max(per_tested, seconds / _PROBED_IMAGES)
    saved = sum(each.nbytes for each in network.state_dict().values())
    return Probing(setup, per_image, per_tested, widths, saved, rig.peak_gpu_bytes())


def measure_ridge(
    rig: Rig, count: Count, views: int, penalties: list[float]
) -> tuple[float, float]:
    """Seconds of a probe's ridge classifier for each candidate, and for each of its features."""
    images = max(4, min(count.images, _RIDGE_ROWS // views))
    labels = torch.arange(images) % max(2, min(count.subjects, images // 2))

    def seconds(width: int) -> float:
        features = {(0, 1): torch.randn(images * views, width)}
        return rig.seconds(lambda: fit_ridge(features, labels, views, penalties))

    narrow, wide, growth = seconds(_NARROW), seconds(_WIDE), count.images / images
    # The eigenvectors are cubic in the rows, and the kernel is quadratic.
    return narrow * growth**3, max(0.0, wide - narrow) / _WIDE * growth**2
