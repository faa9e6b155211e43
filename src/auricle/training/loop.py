"""The training loop.

Each epoch's order and each batch's random draws are functions of the seed and their place alone.
So a checkpoint needs no generator state, and a batch is the same in whichever process it runs.
"""

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from tqdm import tqdm

from auricle.config.recipes import Optimization
from auricle.errors import AuricleError
from auricle.progress import progress_log
from auricle.training.checkpoint import Checkpoint
from auricle.training.compiling import Compilation, pays_to_compile
from auricle.training.hooks import Hook
from auricle.training.parallel import (
    Gradients,
    Objective,
    from_all_processes,
    process_count,
    process_number,
)
from auricle.training.step import TrainStep, learning_rate

log = logging.getLogger(__name__)

# Reading a value makes the host wait for the GPU.
_STEPS_BETWEEN_READS = {"cpu": 1, "cuda": 25}
_SHOWN = ("validation_auc", "validation_eer", "validation_rank1")  # in the log


@dataclass
class _Progress:
    step: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)
    sums: dict[str, float] = field(default_factory=dict)  # of the current epoch
    seconds: float = 0.0  # likewise
    initial_loss: float | None = None  # of the first step


def train(
    model: nn.Module,
    objective: Objective,
    samples: int,
    settings: Optimization,
    *,
    seed: int,
    checkpoint: Checkpoint | None = None,
    loss: nn.Module | None = None,
    groups: list[Any] | None = None,
    batches: Callable[[int], list[Tensor]] | None = None,
    hooks: Sequence[Hook] = (),
) -> pd.DataFrame:
    """Train `model` where it lies, with the parameters of a `loss` that has any.

    `groups` are the optimiser's, and `batches` gives an epoch's in place of a shuffle. Returns the
    learning curve, with a row for each epoch, and the first step's `initial_loss` in its `attrs`.
    """
    batches = batches or partial(epoch_batches, samples, settings, seed)
    train_step = TrainStep(model, settings, loss, groups)
    is_first, is_alone = process_number() == 0, process_count() == 1
    hooks = [hook for hook in hooks if is_first or not hook.only_watches]
    progress = _resume(checkpoint, train_step, hooks)
    gradients = Gradients(objective, train_step)
    per_epoch = len(batches(0))
    total = settings.epochs * per_epoch
    read_every = _STEPS_BETWEEN_READS[train_step.device.type]
    compiles = pays_to_compile(train_step.device, total - progress.step)
    compilation = Compilation(model, compiles, may_repeat_a_step=is_alone)
    torch.backends.cudnn.benchmark = True  # as all batches but the last have one shape
    saved_at = started = time.monotonic()
    first_step = progress.step
    unread: list[tuple[str, Tensor]] = []
    model.train()

    def find_gradients(step: Tensor) -> list[tuple[str, Tensor]]:
        # Even parts, since BatchNorm can't train on a last batch of one.
        parts = step.tensor_split(min(-(-len(step) // settings.batch_size), len(step) // 2))
        return gradients.find(parts, partial(_seed_batch, seed, train_step.device, progress.step))

    hidden = None if is_first else True
    bar = tqdm(desc="Training", total=total, initial=progress.step, unit="step", disable=hidden)
    with compilation, bar:
        for epoch in range(progress.step // per_epoch, settings.epochs):
            if any(from_all_processes(any(hook.stops for hook in hooks))):
                log.info("Stopping early, after epoch %d", epoch)
                break
            for hook in hooks:
                hook.start_epoch(epoch)
            steps = batches(epoch)
            for batch in steps[progress.step % per_epoch :]:
                began = time.monotonic()
                rate = learning_rate(settings, progress.step, per_epoch)
                unread += compilation.run(find_gradients, batch)
                train_step.update(rate)

                progress.step += 1
                for hook in hooks:
                    hook.end_step(progress.step)
                ends_epoch = progress.step % per_epoch == 0
                is_due = checkpoint and time.monotonic() - saved_at >= checkpoint.every_seconds
                # Several processes must read at the same step, which their clocks can't agree on.
                reads = ends_epoch or (progress.step - 1) % read_every == 0 or (is_due and is_alone)
                if reads:
                    _add_up(unread, progress)
                    if progress.step == 1:
                        progress.initial_loss = progress.sums["loss"] / len(batch)
                    _require_finite(progress, epoch, rate)
                    pace = (time.monotonic() - started) / (progress.step - first_step)
                    _tell(progress, steps, settings.epochs, pace)
                progress.seconds += time.monotonic() - began
                if ends_epoch:
                    _close_epoch(progress, sum(map(len, steps)), rate, settings.epochs, hooks)
                if checkpoint and is_due and reads and is_first:
                    state = {"descent": train_step.state(), "progress": asdict(progress)}
                    checkpoint.save(state | {"hooks": {type(h).__name__: h.state() for h in hooks}})
                    saved_at = time.monotonic()
                bar.update()
    for hook in hooks:
        hook.finish()
    model.eval()
    curve = pd.DataFrame(progress.curve)
    curve.attrs["initial_loss"] = progress.initial_loss
    return curve


def epoch_batches(samples: int, settings: Optimization, seed: int, epoch: int) -> list[Tensor]:
    """The indices of each step's images, in an epoch's order."""
    # BatchNorm can't train on a last batch of one.
    smallest = settings.step_size if settings.drop_last else 2
    if samples < smallest:
        raise AuricleError(
            f"Training has {samples} images, and a step needs {smallest}. "
            "Add images, or lower `batch_size` or `accumulate`."
        )
    order = torch.from_numpy(np.random.default_rng([seed, epoch]).permutation(samples))
    return [batch for batch in order.split(settings.step_size) if len(batch) >= smallest]


def _seed_batch(seed: int, device: torch.device, step: int, number: int) -> None:
    """Not by `torch.manual_seed`, which spends half a millisecond on unused backends."""
    place = [step, number] if number else [step]  # stored models were trained on these draws
    mixed = int(np.random.SeedSequence(seed, spawn_key=place).generate_state(1)[0])
    torch.default_generator.manual_seed(mixed)
    if device.type == "cuda":
        torch.cuda.manual_seed_all(mixed)


def _add_up(unread: list[tuple[str, Tensor]], progress: _Progress) -> None:
    """Move the latest batches' scalars, of all processes, into the epoch's sums."""
    for values in from_all_processes([(name, float(value)) for name, value in unread]):
        for name, value in values:
            progress.sums[name] = float(progress.sums.get(name, 0)) + value
    unread.clear()


def _require_finite(progress: _Progress, epoch: int, rate: float) -> None:
    if not math.isfinite(progress.sums["loss"]):
        raise AuricleError(
            f"The loss turned NaN or infinite in epoch {epoch + 1}, by step {progress.step}, at a "
            f"learning rate of {rate:g}. Lower `learning_rate`, set `warmup_epochs` or "
            "`clip_norm`, or turn `mixed_precision` off."
        )


def _tell(progress: _Progress, steps: list[Tensor], epochs: int, seconds_a_step: float) -> None:
    if progress_log.isEnabledFor(logging.DEBUG):
        epoch, within = divmod(progress.step - 1, len(steps))
        seen = len(steps[0]) * within + len(steps[within])
        state = {"step": progress.step, "steps": epochs * len(steps), "epoch": epoch + 1}
        left = seconds_a_step * (state["steps"] - progress.step)
        loss = progress.sums["loss"] / seen
        progress_log.debug("%s", state | {"epochs": epochs, "loss": loss, "seconds_left": left})


def _close_epoch(
    progress: _Progress, seen: int, rate: float, epochs: int, hooks: Sequence[Hook]
) -> None:
    means = {name: total / seen for name, total in progress.sums.items()}
    epoch = len(progress.curve) + 1
    row = {"epoch": epoch, **means, "learning_rate": rate, "seconds": progress.seconds}
    for hook in hooks:
        hook.end_epoch(row)
    progress.curve.append(row)
    means |= {name: row[name] for name in _SHOWN if name in row}
    summary = ", ".join(f"{name} {value:.4f}" for name, value in means.items())
    with tqdm.external_write_mode():
        log.info("Epoch %d of %d: %s (%.0f s)", epoch, epochs, summary, progress.seconds)
    progress.sums, progress.seconds = {}, 0.0


def _resume(
    checkpoint: Checkpoint | None, train_step: TrainStep, hooks: Sequence[Hook]
) -> _Progress:
    if not (checkpoint and (saved := checkpoint.load())):
        return _Progress()
    if saved["descent"]["weights"].keys() != train_step.trained.state_dict().keys():
        log.warning("The checkpoint is of other parameters, so training starts afresh")
        return _Progress()
    train_step.restore(saved["descent"])
    for hook in hooks:
        hook.restore(saved.get("hooks", {}).get(type(hook).__name__, {}))
    log.info("Resuming after step %d", saved["progress"]["step"])
    return _Progress(**saved["progress"])
