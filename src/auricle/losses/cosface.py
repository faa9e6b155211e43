"""CosFace (Wang et al. 2018) over a sample of the classes (Partial FC, An et al. 2022)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from auricle.config.recipes import CosFace


class CosFaceLoss(nn.Module):
    """Cross-entropy over scaled cosines to class centres, with a margin on the true class."""

    def __init__(self, classes: int, width: int, settings: CosFace) -> None:
        super().__init__()
        self.settings = settings
        self.centres = nn.Parameter(torch.randn(classes, width) * 0.01)

    def forward(self, embeddings: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """`labels` stay on the CPU, so that sampling doesn't wait for a GPU."""
        used = self.sample_classes(labels)
        targets = torch.searchsorted(used, labels).to(embeddings.device, non_blocking=True)
        centres = self.centres[used.to(embeddings.device, non_blocking=True)]
        with torch.autocast(embeddings.device.type, enabled=False):
            cosines = F.normalize(embeddings.float()) @ F.normalize(centres).T
            margins = self.settings.margin * F.one_hot(targets, len(used))
            loss = F.cross_entropy(self.settings.scale * (cosines - margins), targets)
        return {"loss": loss, "accuracy": (cosines.argmax(1) == targets).float().mean()}

    def sample_classes(self, labels: Tensor) -> Tensor:
        """In order: the batch's classes, and random others until the sample rate is reached."""
        priority = torch.rand(len(self.centres))
        priority[labels] = 2
        count = max(int(self.settings.sample_rate * len(priority)), len(labels.unique()))
        return priority.topk(count).indices.sort().values


Loss = CosFaceLoss
