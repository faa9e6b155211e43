"""What the margin losses share: class centres, sampled for each step (An et al. 2022)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from auricle.config.losses import MarginLoss

_NEARLY_ONE = 1 - 1e-6  # the arc cosine's slope is infinite at 1


class MarginSoftmax(nn.Module):
    """Cross-entropy over scaled cosines to class centres, with the true class's made harder."""

    def __init__(self, classes: int, width: int, settings: MarginLoss) -> None:
        super().__init__()
        self.settings = settings
        self.centres = nn.Parameter(torch.randn(classes, width) * 0.01)

    def with_margin(self, cosines: Tensor, embeddings: Tensor) -> Tensor:
        """What stands for each image's cosine to its own class. `cosines` is images × 1."""
        raise NotImplementedError

    def forward(self, embeddings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """`labels` stay on the CPU, so that sampling doesn't wait for a GPU."""
        used = self.sample_classes(labels)
        targets = torch.searchsorted(used, labels).to(embeddings.device, non_blocking=True)
        centres = self.centres[used.to(embeddings.device, non_blocking=True)]
        with torch.autocast(embeddings.device.type, enabled=False):
            embeddings, own = embeddings.float(), targets[:, None]
            cosines = F.normalize(embeddings) @ F.normalize(centres).T
            harder = cosines.scatter(1, own, self.with_margin(cosines.gather(1, own), embeddings))
            loss = F.cross_entropy(self.settings.scale * harder, targets)
        return {"loss": loss, "accuracy": (cosines.argmax(1) == targets).float().mean()}

    def sample_classes(self, labels: Tensor) -> Tensor:
        """In order: the batch's classes, and random others until the sample rate is reached."""
        priority = torch.rand(len(self.centres))
        priority[labels] = 2
        count = max(int(self.settings.sample_rate * len(priority)), len(labels.unique()))
        return priority.topk(count).indices.sort().values


def angles_of(cosines: Tensor) -> Tensor:
    """In radians, with a finite gradient."""
    return cosines.clamp(-_NEARLY_ONE, _NEARLY_ONE).acos()
