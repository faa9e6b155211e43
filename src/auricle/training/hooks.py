"""What a recipe may add to the loop: freezing, averaged weights, validation and TensorBoard."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from auricle.config.metrics import METRICS
from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.losses.own import OwnLoss

log = logging.getLogger(__name__)

Row = dict[str, float]  # of the learning curve


class Hook:
    """The loop calls these. What `state` gives is kept in checkpoints, for an exact resume."""

    stops = False  # the training, before its next epoch
    only_watches = False  # if so, it runs only in the first of a training's processes

    def start_epoch(self, epoch: int) -> None:
        """Also called for an epoch that is resumed. Epochs count from 0 here."""

    def end_step(self, step: int) -> None:
        """After the weights have moved."""

    def end_epoch(self, row: Row) -> None:
        """It may add to the epoch's row."""

    def finish(self) -> None:
        """After the last epoch."""

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


class Freezing(Hook):
    """Keeps some weights as they are for the first epochs."""

    def __init__(self, part: nn.Module, epochs: int) -> None:
        self._weights = [each for each in part.parameters() if each.requires_grad]
        self._epochs = epochs

    def start_epoch(self, epoch: int) -> None:
        for each in self._weights:
            each.requires_grad_(epoch >= self._epochs)


class Averaging(Hook):
    """Keeps a moving average of a model's weights, which replaces them in the end."""

    only_watches = True

    def __init__(self, model: nn.Module, decay: float) -> None:
        from timm.utils import ModelEmaV3

        self._model, self._decay, self._average = model, decay, ModelEmaV3(model)
        self.averaged: nn.Module = self._average.module

    def end_step(self, step: int) -> None:
        # Each step counts `decay` times as much as the next, and the starting weights not at all.
        # timm's own warm-up would overrule the decay for thousands of steps.
        self._average.decay = 1 - (1 - self._decay) / (1 - self._decay**step)
        self._average.update(self._model)

    def finish(self) -> None:
        self._model.load_state_dict(self.averaged.state_dict())

    def state(self) -> dict[str, Any]:
        return self.averaged.state_dict()

    def restore(self, state: dict[str, Any]) -> None:
        self.averaged.load_state_dict(state)


class LossVariables(Hook):
    """Saves what a user's loss keeps from batch to batch, such as a memory of embeddings."""

    def __init__(self, loss: OwnLoss, device: torch.device) -> None:
        self._loss, self._device = loss, device

    def state(self) -> dict[str, Any]:
        return {"variables": self._loss.variables()}

    def restore(self, state: dict[str, Any]) -> None:
        self._loss.restore(state.get("variables", []), self._device)


class Validation(Hook):
    """Scores a model every few epochs. It may keep the best weights, and stop when none follow."""

    only_watches = True

    def __init__(
        self,
        model: nn.Module,
        measure: Callable[[nn.Module], Mapping[str, float | None]],
        recipe: Recipe,
        metric: str,
    ) -> None:
        self._model, self._measure, self._recipe, self._metric = model, measure, recipe, metric
        self.best: float | None = None
        self.best_epoch = self.since_best = 0
        self.weights: dict[str, Tensor] = {}

    def end_epoch(self, row: Row) -> None:
        recipe, epoch = self._recipe, int(row["epoch"])
        if epoch % (recipe.validate_every or 1) and epoch < recipe.epochs:
            return
        was_training = self._model.training
        metrics = self._measure(self._model.eval())
        self._model.train(was_training)
        row |= {f"validation_{name}": v for name, v in metrics.items() if v is not None}
        if (value := metrics[self._metric]) is None:
            raise AuricleError(
                f"The validation images are too few to measure {self._metric}. Choose another "
                "`validation_metric`."
            )
        self.since_best += 1
        if self.best is None or METRICS[self._metric].beats(value, self.best):
            self.best, self.best_epoch, self.since_best = value, epoch, 0
            if recipe.keep_best:
                self.weights = {k: v.cpu().clone() for k, v in self._model.state_dict().items()}
        self.stops = self.since_best == recipe.patience

    def finish(self) -> None:
        if self.weights:
            log.info("Keeping epoch %d, whose %s is the best", self.best_epoch, self._metric)
            self._model.load_state_dict(self.weights)

    def state(self) -> dict[str, Any]:
        kept = ("best", "best_epoch", "since_best", "weights", "stops")
        return {name: getattr(self, name) for name in kept}


class Board(Hook):
    """Writes each epoch's row for TensorBoard."""

    only_watches = True

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writer: Any = None

    def start_epoch(self, epoch: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        # What a killed attempt wrote after its last checkpoint is hidden.
        self._writer = self._writer or SummaryWriter(str(self._folder), purge_step=epoch + 1)

    def end_epoch(self, row: Row) -> None:
        for name in row.keys() - {"epoch"}:
            self._writer.add_scalar(name, row[name], row["epoch"])
        self._writer.flush()

    def finish(self) -> None:
        if self._writer:
            self._writer.close()
