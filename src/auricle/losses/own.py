"""A loss that a recipe names as `module:name`, such as one of pytorch-metric-learning's."""

import torch
from torch import Tensor, nn

from auricle.config.recipes import Recipe
from auricle.errors import AuricleError
from auricle.plug_ins import set_up


class OwnLoss(nn.Module):
    """Calls it with embeddings and labels, and with a miner's answer if the recipe has one."""

    def __init__(self, classes: int, width: int, recipe: Recipe) -> None:
        super().__init__()
        sizes = {"num_classes": classes, "embedding_size": width}
        self._name = recipe.loss
        self.loss = set_up(recipe.loss, recipe.loss_options, **sizes, classes=classes, width=width)
        self.miner = recipe.miner and set_up(recipe.miner, recipe.miner_options)

    def forward(self, embeddings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        with torch.autocast(embeddings.device.type, enabled=False):
            batch = embeddings.float(), labels.to(embeddings.device, non_blocking=True)
            try:
                answer = self.loss(*batch, *([self.miner(*batch)] if self.miner else []))
            except TypeError as error:
                raise AuricleError(
                    f"{self._name} is called with embeddings and labels, and a miner's answer if "
                    f"there is one. That failed: {error}. Check it and its `loss_options`."
                ) from error
        values = answer if isinstance(answer, dict) else {"loss": answer}
        are_scalars = all(isinstance(v, Tensor) and v.numel() == 1 for v in values.values())
        if not (are_scalars and "loss" in values and values["loss"].requires_grad):
            raise AuricleError(
                f"{self._name} must return one number as a tensor with a gradient, or a dictionary "
                "of such tensors in which one is called 'loss'."
            )
        return {name: value.squeeze() for name, value in values.items()}
