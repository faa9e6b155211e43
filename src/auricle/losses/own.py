"""A loss that a recipe names as `module:name`, such as one of pytorch-metric-learning's."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import torch
from torch import Tensor, nn

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.losses.reach import Variables, packed, unpacked
from auricle.plug_ins import set_up

# The other columns of curves.csv.
_TAKEN = {"epoch", "learning_rate", "seconds", "experiment", "model", "recipe", "settings", "seed"}


class OwnLoss(nn.Module):
    """Calls it with embeddings and labels, and with a miner's answer if the recipe has one."""

    def __init__(self, classes: int, width: int, recipe: Recipe) -> None:
        super().__init__()
        sizes = {"num_classes": classes, "embedding_size": width}
        self._name = recipe.loss
        self.loss = set_up(recipe.loss, recipe.loss_options, **sizes, classes=classes, width=width)
        self.miner = recipe.miner and set_up(recipe.miner, recipe.miner_options)
        self._variables = self._reach()
        # As this module's own, what lies in a closure or a plain list is moved and optimised too.
        self.reached = nn.ModuleList()
        for module in self._variables.modules:
            if module not in set(self.modules()):
                self.reached.append(module)
        known = set(self.parameters())
        self.loose = nn.ParameterList(p for p in self._variables.parameters if p not in known)
        self._derived = {id(value) for _, _, value in self._with_graphs()}

    def forward(self, embeddings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        # What it keeps from an earlier batch would lead the gradient into a graph that is gone.
        for path, name, tensor in list(self._with_graphs()):
            if id(tensor) not in self._derived:
                self._variables.assign(path, name, tensor.detach())
        with torch.autocast(embeddings.device.type, enabled=False):
            batch = embeddings.float(), labels.to(embeddings.device, non_blocking=True)
            try:
                answer = self.loss(*batch, *([self.miner(*batch)] if self.miner else []))
            except TypeError as error:
                raise AuricleError(
                    f"{self._name} is called with embeddings and labels, and a miner's answer if "
                    f"there is one. That failed: {error}. Check it and its `loss_options`."
                ) from error
        values = self._checked(answer)
        self._require_all_optimised(values["loss"], embeddings)
        return values

    def variables(self) -> list[tuple[str, str, Any]]:
        """All that it keeps besides its parameters, for a checkpoint."""
        now = self._reach()
        for path, name, value in now.items():
            if isinstance(value, Tensor) and path not in self._variables.paths:
                raise AuricleError(
                    f"{self._name} makes `{path}`, which holds `{name}`, only once it is called, "
                    "so a training could not resume. Make it when the loss is built."
                )
        return [(path, name, packed(value)) for path, name, value in self._variables.items()]

    def restore(self, variables: list[tuple[str, str, Any]], device: torch.device) -> None:
        """Put back what `variables` gave."""
        derived = {place[:2] for place in self._with_graphs()}
        for path, name, saved in variables:
            if (path, name) not in derived:
                self._variables.assign(path, name, unpacked(saved, device))

    def _reach(self) -> Variables:
        variables = Variables(loss=self.loss, miner=self.miner)
        if variables.unsavable:
            raise AuricleError(
                f"{self._name} keeps an iterator or a random generator in "
                f"`{variables.unsavable[0]}`, which a training could not resume with. Count in a "
                "plain number, and draw as `torch.rand` does, from the generators that we seed."
            )
        return variables

    def _with_graphs(self) -> Iterator[tuple[str, str, Tensor]]:
        for path, name, value in self._variables.items():
            if isinstance(value, Tensor) and value.grad_fn:
                yield path, name, value

    def _checked(self, answer: Any) -> dict[str, Tensor]:
        values = answer if isinstance(answer, dict) else {"loss": answer}
        loss = values.get("loss")
        if not (isinstance(loss, Tensor) and loss.numel() == 1 and loss.requires_grad):
            raise AuricleError(
                f"{self._name} must return one number as a tensor with a gradient, or a dictionary "
                "in which that is called 'loss'."
            )
        for name, value in values.items():
            is_number = isinstance(value, Real) or (
                isinstance(value, Tensor) and value.numel() == 1
            )
            if not is_number or name in _TAKEN:
                fault = "is a column of curves.csv already" if is_number else "is not one number"
                raise AuricleError(f"{self._name} returns '{name}', which {fault}. Change that.")
        return {name: torch.as_tensor(value).squeeze() for name, value in values.items()}

    def _require_all_optimised(self, loss: Tensor, embeddings: Tensor) -> None:
        """Follow the loss's graph back to the embeddings, and to whatever else it would train."""
        optimised = {embeddings, *self.parameters()}
        due: list[Any] = [loss.grad_fn]
        seen = {None, embeddings.grad_fn}
        while due:
            if (node := due.pop()) in seen:
                continue
            seen.add(node)
            due += [earlier for earlier, _ in node.next_functions]
            if hasattr(node, "variable") and node.variable not in optimised:
                raise AuricleError(
                    f"{self._name} trains on a tensor of shape {tuple(node.variable.shape)} that "
                    "the optimiser can't reach. Make it an nn.Parameter of an nn.Module when the "
                    "loss is built, and detach whatever you keep from earlier batches."
                )
