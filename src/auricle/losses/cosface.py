"""CosFace (Wang et al. 2018)."""

from torch import Tensor

from auricle.losses.margin import MarginSoftmax


class CosFaceLoss(MarginSoftmax):
    """Takes a margin off the true class's cosine."""

    def with_margin(self, cosines: Tensor, embeddings: Tensor) -> Tensor:
        return cosines - self.settings.margin


Loss = CosFaceLoss
