"""Optimisers and their schedules."""

import math

import torch
from torch import nn

from auricle.config.recipes import Optimization


def make_optimizer(model: nn.Module, settings: Optimization) -> torch.optim.Optimizer:
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "adamw":
        return torch.optim.AdamW(trained, rate, weight_decay=decay, fused=True)
    return torch.optim.SGD(trained, rate, settings.momentum, weight_decay=decay, fused=True)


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
