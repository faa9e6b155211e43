"""Timing a few steps of any training, and scaling them to its whole length."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd
from torch.optim import optimizer

from auricle.config.recipes import Optimization
from auricle.estimate.rig import Rig
from auricle.plan.workload import NetworkSize
from auricle.training import compiling
from auricle.training.loop import epoch_batches

S = TypeVar("S", bound=Optimization)

_EFFICIENCY = 0.8  # of a matrix product's rate, in a training step
_FEWEST_IMAGES = 4
_QUICK_SECONDS = 3.0  # spent on steps that are too quick to judge by two of them
_GPU_STEPS = 10  # in an epoch, at whose end the host waits for the GPU
# These decide what is learned and for how long, but not how long a step takes. The low rate keeps
# random weights from diverging.
_NEUTRAL = {
    "epochs": 1,
    "learning_rate": 1e-6,
    "schedule": "step",
    "step_epochs": 1,
    "step_divisor": 1.0,
    "warmup_epochs": 0.0,
    "drop_last": False,
}


class Course(NamedTuple):
    """What a measurement needs to know of a training's length."""

    step_size: int  # less than the settings' if there are fewer images
    compiles: bool
    is_long: bool  # enough to be worth more steps than the first few


class Steps(NamedTuple):
    """A training's measured pace."""

    fixed: float  # seconds a step, whatever its size
    per_image: float
    setup: float  # building, warming up, compiling and saving
    measured_on: int  # images in a step, which is fewer than the course's where it was scaled
    needed_bytes: float  # on a CPU by the full batch, as far as the network's formula tells

    def seconds(self, settings: Optimization, images: int) -> float:
        """Those of a whole training."""
        steps = epoch_batches(images, settings, 0, 0)
        epoch = len(steps) * self.fixed + sum(map(len, steps)) * self.per_image
        return self.setup + settings.epochs * epoch


def neutral(settings: S) -> S:
    """The settings without what leaves a step's time as it is, so that more trainings are alike."""
    return settings.model_copy(update=_NEUTRAL)


def course_of(rig: Rig, settings: Optimization, images: int, *, is_trial: bool = False) -> Course:
    """How a training on this many images would go. A trial compiles however short it is."""
    steps = settings.epochs * len(epoch_batches(images, settings, 0, 0))
    compiles = compiling.pays_to_compile(rig.device, steps) or (is_trial and rig.is_gpu)
    return Course(min(settings.step_size, images), compiles, steps > 50)


def time_steps(
    rig: Rig,
    fit: Callable[[S, int], Path],
    settings: S,
    course: Course,
    network: NetworkSize | None,
    *,
    views: int = 1,
    is_frozen: bool = False,
) -> Steps:
    """Time `fit`, which trains with some settings on a number of images and gives its folder.

    The network sees `views` copies of each image. Its size bounds the measuring on a CPU.
    """
    images, needed = course.step_size, 0.0
    if network and not rig.is_gpu:
        forward = network.backbone_operations + network.neck_operations
        seconds = views * forward * (1 if is_frozen else 3) / (_EFFICIENCY * rig.flops)
        kept, state = views * network.activations * (1 if is_frozen else 4), 16 * network.parameters
        batch = min(settings.batch_size, images)
        needed = state + batch * kept
        most = rig.step_seconds / seconds
        if needed > 0.7 * rig.free_bytes:
            most = min(most, (0.5 * rig.free_bytes - state) / kept)
        if most < images:
            images = min(batch, max(_FEWEST_IMAGES, int(most)))
            settings = settings.model_copy(update={"batch_size": images, "accumulate": 1})

    def run(epochs: int, steps: int) -> tuple[float, float, float]:
        """Seconds of a step, of the optimiser within it, and of all else in the job."""
        began = time.perf_counter()
        with _update_times() as updates:
            out = fit(settings.model_copy(update={"epochs": epochs}), steps * images)
        whole = time.perf_counter() - began
        epoch = float(pd.read_csv(out / "curve.csv")["seconds"][1:].median())
        return epoch / steps, min(updates, default=0.0), max(0.0, whole - epochs * epoch)

    if rig.is_gpu:
        # A short last step takes a GPU about as long as a full one.
        with _compiling(course.compiles):
            step, _, setup = run(4, _GPU_STEPS if images == settings.step_size else 1)
        return Steps(step, 0.0, setup, images, needed)
    step, update, setup = run(3, 1)
    if course.is_long and (more := min(50, math.floor(_QUICK_SECONDS / step))) > 3:
        step, update, _ = run(more, 1)
    return Steps(update, max(0.0, step - update) / images, setup, images, needed)


@contextmanager
def _update_times() -> Iterator[list[float]]:
    """The optimiser's share doesn't grow with the batch, so scaling has to leave it out."""
    starts: list[float] = []
    seconds: list[float] = []
    with (
        optimizer.register_optimizer_step_pre_hook(lambda *_: starts.append(time.perf_counter())),
        optimizer.register_optimizer_step_post_hook(
            lambda *_: seconds.append(time.perf_counter() - starts[-1])
        ),
    ):
        yield seconds


@contextmanager
def _compiling(is_wanted: bool) -> Iterator[None]:
    before = compiling.FEWEST_STEPS
    compiling.FEWEST_STEPS = 0 if is_wanted else before
    try:
        yield
    finally:
        compiling.FEWEST_STEPS = before
