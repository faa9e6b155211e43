"""A training's batches, shared out among the processes of torch's default group, if there is one.

`runtime/processes.py` starts them. The first one validates, saves checkpoints and gives the result.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, TypeVar

import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from auricle.training.step import TrainStep

T = TypeVar("T")

# Takes a batch's indices. Returns "loss", and any other scalars for the learning curve.
Objective = Callable[[Tensor], dict[str, Tensor]]


def process_count() -> int:
    """How many processes run this training."""
    return dist.get_world_size() if _is_shared() else 1


def process_number() -> int:
    """Which of them this is, from 0."""
    return dist.get_rank() if _is_shared() else 0


def from_all_processes(value: T) -> list[T]:
    """Each process's value, in their order. All must call it at the same step."""
    if not _is_shared():
        return [value]
    values: list[Any] = [None] * process_count()
    dist.all_gather_object(values, value)
    return values


class Gradients:
    """Finds a step's gradients, which are the same however many processes share its batches."""

    def __init__(self, objective: Objective, train_step: TrainStep) -> None:
        self._train_step = train_step
        self._objective: Any = _AsModule(objective, train_step.trained)
        if _is_shared():
            # A frozen backbone or a user's network may leave parameters without a gradient.
            self._objective = DistributedDataParallel(self._objective, find_unused_parameters=True)

    def find(
        self, batches: Sequence[Tensor], seed: Callable[[int], None]
    ) -> list[tuple[str, Tensor]]:
        """Gives the scalars of this process's batches, each times its number of images.

        `seed` sets the random generators for the batch with that number.
        """
        self._train_step.zero_grad()
        images, count = sum(map(len, batches)), process_count()
        numbers = range(process_number(), len(batches), count)
        if not numbers:  # in an epoch's short last step, while the others wait for its gradients
            self._backward(batches[0], 0.0, is_last=True)
        found = []
        for number in numbers:
            seed(number)
            batch = batches[number]
            # torch takes the mean over the processes, and we need the sum.
            values = self._backward(batch, count * len(batch) / images, number == numbers[-1])
            found += [(name, value.detach().float() * len(batch)) for name, value in values.items()]
        return found

    def _backward(self, batch: Tensor, weight: float, is_last: bool) -> dict[str, Tensor]:
        with self._objective.no_sync() if _is_shared() and not is_last else nullcontext():
            with self._train_step.autocast():
                values = self._objective(batch)
            self._train_step.backward(values["loss"] * weight)
        return values


class _AsModule(nn.Module):
    """An objective with all that it trains, which is what DistributedDataParallel wraps."""

    def __init__(self, objective: Objective, trained: nn.Module) -> None:
        super().__init__()
        self.objective, self.trained = objective, trained

    def forward(self, batch: Tensor) -> dict[str, Tensor]:
        # torch would wait for gradients of whatever any output rests on.
        values = self.objective(batch).items()
        return {name: value if name == "loss" else value.detach() for name, value in values}


def _is_shared() -> bool:
    return dist.is_available() and dist.is_initialized()
