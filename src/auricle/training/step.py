"""One step of gradient descent, and the rate to take it at."""

import logging
import math
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch import Tensor, nn

from auricle.config.recipes import Optimization
from auricle.training.precision import attention_for, computing_in, number_format

log = logging.getLogger(__name__)


class TrainStep:
    """The optimiser of a model and its loss, with gradient clipping and mixed precision."""

    def __init__(
        self,
        model: nn.Module,
        settings: Optimization,
        loss: nn.Module | None = None,
        groups: list[Any] | None = None,
    ) -> None:
        self.device = next(model.parameters()).device
        self._model, self._clip_norm = model, settings.clip_norm
        self.trained = trained = nn.ModuleList([model] if loss is None else [model, loss])
        self._format = number_format(settings.mixed_precision, self.device)
        groups = groups or [each for each in trained.parameters() if each.requires_grad]
        self._optimizer = _make_optimizer(groups, settings)
        log.info("Training in %s", self._format)
        # bfloat16 has the range of single precision, so its gradients need no scaling.
        self._scaler = torch.GradScaler(self.device.type, enabled=self._format == torch.float16)
        self._parts: dict[str, Any] = {
            "weights": trained,
            "optimizer": self._optimizer,
            "scaler": self._scaler,
        }

    def autocast(self) -> AbstractContextManager[None]:
        return computing_in(self._format, self.device)

    def step(self, loss: Tensor, rate: float) -> None:
        """A whole step on one batch's loss."""
        self.zero_grad()
        self.backward(loss)
        self.update(rate)

    def zero_grad(self) -> None:
        self._optimizer.zero_grad()

    def backward(self, loss: Tensor) -> None:
        """Add a loss's gradients to those of this step."""
        with attention_for(self._format, self.device):  # a network may repeat its forward pass
            self._scaler.scale(loss).backward()

    def update(self, rate: float) -> None:
        """Move the weights by the gradients so far."""
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group.get("lr_scale", 1)
        if self._clip_norm:
            self._scaler.unscale_(self._optimizer)
            nn.utils.clip_grad_norm_(self._model.parameters(), self._clip_norm)
        self._scaler.step(self._optimizer)
        self._scaler.update()

    def state(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts.items()}

    def restore(self, state: dict[str, Any]) -> None:
        for name, part in self._parts.items():
            if state[name]:  # a scaler has no state on a CPU
                part.load_state_dict(state[name])


def _make_optimizer(trained: list[Any], settings: Optimization) -> torch.optim.Optimizer:
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "adamw":
        return torch.optim.AdamW(trained, rate, weight_decay=decay, fused=True)
    optimizer = torch.optim.SGD(trained, rate, settings.momentum, weight_decay=decay, fused=True)
    _add_momentum_buffers(optimizer)
    optimizer.register_load_state_dict_post_hook(_add_momentum_buffers)
    return optimizer


def _add_momentum_buffers(optimizer: torch.optim.Optimizer) -> None:
    """Fused SGD makes its own only if all are missing, which fails once a layer thaws."""
    for group in optimizer.param_groups:
        for parameter in group["params"] if group["momentum"] else []:
            if optimizer.state[parameter].get("momentum_buffer") is None:
                optimizer.state[parameter]["momentum_buffer"] = torch.zeros_like(parameter)


def learning_rate(settings: Optimization, step: int, steps_per_epoch: int) -> float:
    """The rate of a step, counted from zero."""
    warmup = round(settings.warmup_epochs * steps_per_epoch)
    if step < warmup:
        return settings.learning_rate * (step + 1) / warmup
    if settings.schedule == "step":
        falls = step // (settings.step_epochs * steps_per_epoch)
        return settings.learning_rate * settings.step_divisor**-falls
    done = (step - warmup) / (settings.epochs * steps_per_epoch - warmup)
    left = 1 - done if settings.schedule == "linear" else (1 + math.cos(math.pi * done)) / 2
    return settings.learning_rate * left
