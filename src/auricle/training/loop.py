"""The training loop.

Each epoch's order and each step's random draws are functions of the seed and the step alone.
So a checkpoint needs no generator state, and a resumed run ends as an unbroken one does.
"""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from tqdm import tqdm

from auricle.config.recipes import Optimization
from auricle.errors import AuricleError
from auricle.training.checkpoint import Checkpoint
from auricle.training.optimizers import learning_rate, make_optimizer

log = logging.getLogger(__name__)

# Takes a batch's indices. Returns "loss", and any other scalars for the learning curve.
Objective = Callable[[Tensor], dict[str, Tensor]]

# Reading a value makes the host wait for the GPU.
_STEPS_BETWEEN_READS = {"cpu": 1, "cuda": 25}


@dataclass
class _Progress:
    step: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)
    sums: dict[str, Tensor] = field(default_factory=dict)  # of the current epoch
    seconds: float = 0.0  # likewise


def train(
    model: nn.Module,
    objective: Objective,
    samples: int,
    settings: Optimization,
    *,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> pd.DataFrame:
    """Train `model` where it lies, and return the learning curve with a row for each epoch."""
    device = next(model.parameters()).device
    optimizer = make_optimizer(model, settings)
    progress = _resume(checkpoint, model, optimizer)
    per_epoch = len(epoch_batches(samples, settings.batch_size, seed, 0))
    total = settings.epochs * per_epoch
    saved_at = time.monotonic()
    model.train()
    with tqdm(desc="Training", total=total, initial=progress.step, unit="step", disable=None) as bar:
        for epoch in range(progress.step // per_epoch, settings.epochs):
            batches = epoch_batches(samples, settings.batch_size, seed, epoch)
            for batch in batches[progress.step % per_epoch :]:
                began = time.monotonic()
                rate = learning_rate(settings, progress.step, per_epoch)
                torch.manual_seed(_mix(seed, progress.step))
                values = objective(batch)
                descend(values["loss"], optimizer, rate, settings.clip_norm)

                progress.step += 1
                for name, value in values.items():
                    progress.sums[name] = value.detach() * len(batch) + progress.sums.get(name, 0)
                ends_epoch = progress.step % per_epoch == 0
                saves = checkpoint and time.monotonic() - saved_at >= checkpoint.every_seconds
                if ends_epoch or saves or progress.step % _STEPS_BETWEEN_READS[device.type] == 0:
                    _require_finite(progress, epoch, rate)
                progress.seconds += time.monotonic() - began
                if ends_epoch:
                    _close_epoch(progress, sum(map(len, batches)), rate, settings.epochs)
                if checkpoint and saves:
                    _save(checkpoint, model, optimizer, progress)
                    saved_at = time.monotonic()
                bar.update()
    model.eval()
    return pd.DataFrame(progress.curve)


def epoch_batches(samples: int, batch_size: int, seed: int, epoch: int) -> list[Tensor]:
    if samples < 2:
        raise AuricleError(f"Training needs at least two pictures, and has {samples}. Add some.")
    order = torch.from_numpy(np.random.default_rng([seed, epoch]).permutation(samples))
    # BatchNorm can't train on a last batch of one.
    return [batch for batch in order.split(batch_size) if len(batch) > 1]


def descend(
    loss: Tensor, optimizer: torch.optim.Optimizer, rate: float, clip_norm: float | None = None
) -> None:
    (group,) = optimizer.param_groups
    group["lr"] = rate
    optimizer.zero_grad()
    loss.backward()
    if clip_norm:
        nn.utils.clip_grad_norm_(group["params"], clip_norm)
    optimizer.step()


def _mix(seed: int, step: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=[step]).generate_state(1)[0])


def _require_finite(progress: _Progress, epoch: int, rate: float) -> None:
    if not math.isfinite(progress.sums["loss"]):
        raise AuricleError(
            f"The loss turned NaN or infinite in epoch {epoch + 1}, by step {progress.step}, at a "
            f"learning rate of {rate:g}. Lower `learning_rate`, or set `warmup_epochs` or "
            "`clip_norm`."
        )


def _close_epoch(progress: _Progress, seen: int, rate: float, epochs: int) -> None:
    means = {name: float(total) / seen for name, total in progress.sums.items()}
    epoch = len(progress.curve) + 1
    progress.curve.append(
        {"epoch": epoch, **means, "learning_rate": rate, "seconds": progress.seconds}
    )
    summary = ", ".join(f"{name} {value:.4f}" for name, value in means.items())
    with tqdm.external_write_mode():
        log.info("Epoch %d of %d: %s (%.0f s)", epoch, epochs, summary, progress.seconds)
    progress.sums, progress.seconds = {}, 0.0


def _save(
    checkpoint: Checkpoint, model: nn.Module, optimizer: torch.optim.Optimizer, progress: _Progress
) -> None:
    parts = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
    checkpoint.save(parts | {"progress": asdict(progress)})


def _resume(
    checkpoint: Checkpoint | None, model: nn.Module, optimizer: torch.optim.Optimizer
) -> _Progress:
    if not (state := checkpoint.load() if checkpoint else None):
        return _Progress()
    model.load_state_dict(state["model"])
    optimizer.load_state_dict(state["optimizer"])
    log.info("Resuming after step %d", state["progress"]["step"])
    return _Progress(**state["progress"])
